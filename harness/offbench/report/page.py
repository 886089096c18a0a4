"""Only until run calls report.command itself."""

from offbench.report.command import write_report as write_report
