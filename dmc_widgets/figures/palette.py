"""The colours of every figure and widget, from Okabe and Ito's colour-blind-safe set. Each keeps one meaning."""

CORRECT = "#0072b2"
ERROR = "#d55e00"
STOP = "#cc79a7"
PRIOR = "#e69f00"
POSTERIOR = "#009e73"
TRUE = "#8c6bd8"
NEUTRAL = "#8a8a8a"
"""Data, ghosts and guides. It shows on light and dark backgrounds alike."""

SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6bd8", "#8a8a8a")
"""For things that only need telling apart, such as chains or models, in a plot that has none of the meanings above."""
