"""Estimators and the solvers behind them."""
