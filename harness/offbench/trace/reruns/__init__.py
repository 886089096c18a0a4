"""Runs a user's command many times, in a copy of its folder, and compares what each run gave."""
