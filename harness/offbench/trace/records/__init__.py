"""Reads what the traced processes recorded: their regions, their memory, and what was missed."""
