"""The parts of PUClassifier: from a table to features, to scores, to a prior and probabilities."""
