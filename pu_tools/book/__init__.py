"""Executing the chapters, and rendering them as pages, notebooks and PDFs."""
