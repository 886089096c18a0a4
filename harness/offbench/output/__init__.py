"""Rendering documents for a terminal, as Markdown, as HTML and as JUnit; and a gate's exit code."""
