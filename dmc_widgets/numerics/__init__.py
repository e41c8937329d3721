"""Numerical building blocks that know nothing of trials or models."""
