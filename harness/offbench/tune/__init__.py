"""`offbench tune`: finds the settings that make a user's program faster with no rebuild.

`search` tries the `candidates` in `trials`, and `settings` saves and applies what was kept.
"""
