"""What the records say is wrong, and how to fix it. report.py calls each of these checks."""
