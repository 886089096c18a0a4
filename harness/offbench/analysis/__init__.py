"""Rows as cases, runs and series, and the statistics that compare them."""
