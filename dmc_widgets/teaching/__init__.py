"""Exercises and lessons."""
