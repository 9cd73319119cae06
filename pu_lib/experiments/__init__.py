"""Data sets, sampling and the papers' experimental protocols."""
