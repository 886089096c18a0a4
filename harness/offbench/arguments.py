"""Types for the command line's arguments."""

import argparse
import contextlib
from collections.abc import Callable


def number(is_valid: Callable[[float], bool], wanted: str) -> Callable[[str], float]:
    """`wanted` describes the valid numbers, for the error message."""

    def read(text: str) -> float:
        with contextlib.suppress(ValueError):
            if is_valid(value := float(text)):
                return value
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")

    return read
