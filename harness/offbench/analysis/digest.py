"""Only until history/changes.py imports these from their homes."""

from offbench.analysis.readings import RunReadings as Digest
from offbench.report.document.overview import run_notes

__all__ = ["Digest", "run_notes"]
