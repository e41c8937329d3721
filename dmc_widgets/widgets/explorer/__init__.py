"""The parts of `ModelExplorer`."""
