"""What the lessons need: their exercises and data, and a student's own copies of them."""

lazy from dmc_widgets.teaching.participants import colour_participant

__all__ = ["colour_participant"]
