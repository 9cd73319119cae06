"""Losses, risk estimators and bounds: plain functions of arrays."""
