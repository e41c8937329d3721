"""The canvas that TraceViewer draws on. `frames` decides what to send it, and the scripts here draw that."""
