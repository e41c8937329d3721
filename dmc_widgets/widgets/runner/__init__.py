"""The parts of the recovery runner."""
