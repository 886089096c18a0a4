"""`--bisect` blames a commit only for being slower, and clears it only where it looked."""

import pytest
from simulated_runs import launched, launches

from offbench.compare import bisect


def ended(status, **fields):
    return launched([None], status=status, **fields)


BASE = launches(100)
NOISY = launched([60, 100, 140, 80, 120])


@pytest.mark.parametrize(
    ("base", "other", "code"),
    [
        (BASE, launches(101), 0),
        (BASE, launches(200), 0),
        (BASE, launches(50), 1),
        (BASE, NOISY, 125),
        *(
            (BASE, ended(s), 125)
            for s in ("crashed", "wrong", "build-failed", "skipped", "timeout")
        ),
        (BASE, launches(50)[:4] + ended("crashed"), 125),
        (ended("crashed"), BASE, 125),
        (ended("skipped"), ended("skipped"), 125),
        (BASE, launches(100, size="8"), 125),
        (
            BASE + launches(100, size="8") + launches(100, size="9"),
            BASE + launches(100, size="8"),
            125,
        ),
        (BASE + launches(100, size="8"), NOISY + launches(100, size="8"), 125),
        (BASE + launches(100, size="8"), NOISY + launches(20, size="8"), 1),
        (BASE + ended("skipped", size="8"), BASE + ended("skipped", size="8"), 0),
    ],
)
def test_each_outcome_has_the_code_that_git_expects(compare, base, other, code):
    compare(base, other, "--bisect", expect=code)


@pytest.mark.parametrize(
    "words",
    [
        ("absent.csv", "--bisect"),
        ("--bisect",),
        (BASE, BASE, "--bis", "--threshold", "much"),
        (BASE, BASE, "--bisect", "--only", "size=7"),
        (BASE, BASE, "--bisect", "--fail-slower"),
        (BASE, [], "--bisect"),
        (BASE, "--bisect"),
    ],
)
def test_bad_input_skips_the_commit_and_says_why(compare, offbench, words):
    compare(*words, expect=125)
    assert "offbench compare: " in offbench.output.err


def test_a_fault_of_its_own_blames_no_commit(compare, offbench, monkeypatch):
    monkeypatch.setattr(bisect, "exit_code", lambda _: 1 / 0)
    compare(BASE, BASE, "--bisect", expect=125)
    assert "ZeroDivisionError" in offbench.output.err
