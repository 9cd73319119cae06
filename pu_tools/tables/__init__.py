"""Reading users' tables, making sense of their cells, and writing them back unchanged."""
