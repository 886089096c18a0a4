"""`offbench trace --check`: finds faults in mapping by running a program with its data altered.

`runs` launches it under a plan, `search` finds the `suspects` whose alteration changes its output,
and `session` decides what to try. `faults` words the findings, and `scalars` reads the source.
"""
