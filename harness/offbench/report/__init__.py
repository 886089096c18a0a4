"""What a run has to tell its reader, as one document that `summary` and `report` render."""
