"""Checks that a text carries the right names and numbers, however its sentences are worded."""

import re


def carries(text, *parts):
    """Whether it has these in this order, and no number among them only as a part of another."""
    whole = (
        r"(?<![\d.,])" * part[0].isdigit() + re.escape(part) + r"(?![.,]?\d)" * part[-1].isdigit()
        for part in parts
    )
    return bool(re.search(".*?".join(whole), " ".join(text.split())))
