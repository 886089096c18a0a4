"""A trace for the terminal, for Perfetto and for a gate."""
