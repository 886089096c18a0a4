"""Running the built programs from tests."""

import csv
import functools
import io
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
REFERENCE = ROOT / "results" / "reference"
OLD_REFERENCE = ROOT / "harness/tests/promises/runs/7e919f0"  # in the oldest format
LADDER = (  # the variants of matmul that are standard OpenMP
    "target-only",
    "teams-only",
    "naive",
    "collapse",
    "loop",
    "nested",
    "simd",
    "shared",
    "blocked",
)
PRODUCT_SOURCES = [
    *(f"bench/matmul/product/{name}.c" for name in ("product", "check")),
    *(f"common/base/{name}.c" for name in ("allocate", "message", "random", "text")),
]


def program(config, name):
    """The path of a built program. Skips the test where that config could not be built."""
    path = BUILD / config / name
    if not path.exists():
        reason = f"{path.relative_to(ROOT)} is not built"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


def run(command, *args, env=None, timeout=120, **options):
    """Runs a command with `env` added to the environment, and captures its text."""
    return subprocess.run(
        [str(part) for part in (command, *args)],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
        **options,
    )


def numbers(text):
    """The whole numbers in a message, in order."""
    return [int(digits) for digits in re.findall(r"\d+", text)]


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def rows(command, *args, expect=0, **options):
    """The CSV rows that a program prints, as dictionaries, once its exit code is `expect`."""
    result = run(command, *args, "--csv", "-", **options)
    assert result.returncode == expect, result.stderr + result.stdout
    return parse_csv(result.stdout)


@functools.cache
def _gpus(config):
    devices = rows(program(config, "matmul"), "--list-devices")
    return [device["device"] for device in devices if device["device_kind"] == "gpu"]


def gpu(config):
    """The OpenMP number of a GPU that this config can use. Skips the test where there is none."""
    if not _gpus(config):
        pytest.skip(f"{config} sees no GPU on this machine")
    return _gpus(config)[0]


def compile_c(output, *sources, flags=()):
    """Builds a test's own C program on the host, under AddressSanitizer and UBSan."""
    checks = [
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover",
    ]
    base = ["-std=c11", "-D_GNU_SOURCE", "-fopenmp", "-foffload=disable", "-I.", *checks]
    result = run("gcc", *base, *flags, *sources, "-lm", "-ldl", "-o", output, cwd=ROOT, timeout=600)
    assert result.returncode == 0, result.stderr
    return output
