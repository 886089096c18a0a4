"""The application kernels, and sizes that reach each of their paths."""

from collections import Counter

import support

SIZES = {
    "stencil": "1,2,3,13,132x9x15,67x17x22,34x11x13,1x300x1,4x1x70",
    "reduce": "1,2,999,1001,40000",
    "scan": "1,2,33,4096,4097,21000",
    "histogram": "1,255,4097,20000",
    "spmv": "1,2,30,1500",
    "batched": "1x1,1100x2,300x4,70x8,19x16,5x32,5x31,130x5,70x6,33x12,9x3,7x17,3x27",
    "nbody": "1,2,63,65,601",
}
QUIET = {"OMP_WAIT_POLICY": "passive"}


def outcomes(rows):
    """How many rows each variant has of each status. A failure comes with its case and cause."""
    return Counter(
        (row["variant"], row["status"])
        if row["status"] in ("ok", "skipped")
        else (row["variant"], row["type"], row["size"], row["params"], row["note"])
        for row in rows
    )


def run(program, *args, env=None, **options):
    done = support.run(
        program, *args, "--repeat", 1, "--csv", "-", env=QUIET | (env or {}), **options
    )
    assert done.returncode in (0, 1), done.stderr
    return support.parse_csv(done.stdout)


def all_ok(rows, *variants):
    return set(outcomes(rows)) == {(variant, "ok") for variant in variants}
