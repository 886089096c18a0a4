"""The report in a terminal: one screen, and then any details wanted."""
