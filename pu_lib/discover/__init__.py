"""From a table to a ranking, a count of the hidden positives, and a shortlist."""
