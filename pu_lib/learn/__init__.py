"""The papers' learners as scikit-learn classifiers, and the solvers behind them."""
