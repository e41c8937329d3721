"""Static figures for papers, and the HTML report."""
