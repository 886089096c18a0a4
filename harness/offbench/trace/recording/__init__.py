"""Runs a command with the library in it, and gives its processes a folder for their records."""
