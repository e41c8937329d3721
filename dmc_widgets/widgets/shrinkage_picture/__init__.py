"""What the Shrinkage widget draws."""
