"""Metrics that do not decompose over rows, and the decisions that optimise them."""
