"""`offbench time`: measures users' own programs, whole and by region.

`samples` cuts a trace down to its figures, and `rows` writes those as a run.
`verdicts` is what is printed.
"""
