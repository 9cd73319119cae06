"""Staging, executing and rendering the book, and what its chapters draw with."""
