"""One file per widget, over a few shared figures and controls."""
