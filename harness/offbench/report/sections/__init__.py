"""What each program's rows say: the shipped sections, and users' own beside them.

A module here is found automatically if it has `BENCHMARKS`, the values of the `benchmark` column
that it presents, and `section(rows) -> Section`. That gets every row of the report, and is called
only when one of its benchmarks has a value. docs/report.md has an example. Any other benchmark
gets the section in `generic`.
"""
