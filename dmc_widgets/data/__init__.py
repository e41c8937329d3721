"""Trial tables: checking them, and the real data sets."""
