"""Simulation studies: many fits to data whose parameters are known."""
