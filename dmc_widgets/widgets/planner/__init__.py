"""The parts of the design planner."""
