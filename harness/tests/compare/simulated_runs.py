"""Seeded, simulated results. Run as a script, it prints the figures of docs/statistics.md.

PYTHONPATH=harness python3 harness/tests/compare/simulated_runs.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from offbench.analysis.cases import locate
from offbench.analysis.chance import chances
from offbench.analysis.stats import Measurement, estimate_ratios
from offbench.compare.cases import CHANGES, Side
from offbench.compare.gate import MOST_CHANCE, Gate, allow_for_chance
from offbench.compare.within import compare_within
from offbench.results.row import Row
from offbench.results.writer import header_line, row_line

USUAL = {
    **{"benchmark": "matmul", "variant": "tuned", "type": "f32", "size": "64x64x64"},
    **{"config": "clang-nvptx", "compiler": "Clang 19.1.7", "hostname": "node1"},
    **{"flags": "-O3 -fopenmp --offload-arch=sm_80,sm_90 -foffload-lto -fopenmp-extensions"},
    **{"device": "0", "device_kind": "gpu", "device_name": "NVIDIA H100 80GB HBM3"},
    **{"status": "ok", "metric": "gflops", "unit": "GFLOP/s"},
}


def write(path, rows):
    path.write_text(header_line() + "".join(map(row_line, rows)), encoding="utf-8", newline="")
    return path


def launched(values, **fields):
    return [Row(**USUAL | fields, launch=n, value=value) for n, value in enumerate(values, 1)]


def launches(value, count=5, **fields):
    """A steady case: its launches lie within a few thousandths of `value`."""
    return [
        Row(**USUAL | fields, launch=index + 1, value=value * (1 + (index - count // 2) / 1000))
        for index in range(count)
    ]


def speeds(random, cases, count=5, slowdown=0.0, noise=0.02):
    """A row of launches for each case, of which one in 100 takes 20% longer."""
    shape = (cases, count)
    times = random.normal(1, noise, shape) * np.where(random.random(shape) < 0.01, 1.2, 1)
    return 1 / (times * (1 + slowdown))


def rates(slowdown, count=5, cases=20_000, noise=(0.02, 0.02)):
    """The share of cases with each verdict, and whose interval holds the true ratio."""
    random = np.random.default_rng(1)
    base = speeds(random, cases, count, 0, noise[0]).tolist()
    other = speeds(random, cases, count, slowdown, noise[1]).tolist()
    pairs = [(Measurement(a), Measurement(b)) for a, b in zip(base, other, strict=True)]
    estimates = estimate_ratios(pairs)
    verdicts = [estimate.verdict() for estimate in estimates]
    shares = {v: verdicts.count(v) / cases for v in ("faster", "slower", "same", "unclear")}
    covered = sum(e.low <= 1 / (1 + slowdown) <= e.high for e in estimates)
    return shares | {"covered": covered / cases}


def gate_rates(noise, runs=200, cases=1000, slowdown=0.0):
    """The share of whole runs that fail the gate, with `slowdown` in their first case."""
    random, failed = np.random.default_rng(1), 0
    for _ in range(runs):
        base, other = noise(random, cases), noise(random, cases)
        other[0] /= 1 + slowdown
        pairs = list(zip(base.tolist(), other.tolist(), strict=True))
        estimates = estimate_ratios([(Measurement(a), Measurement(b)) for a, b in pairs])
        found = chances(list(zip(-np.log(base), -np.log(other), strict=True)), 0.05)
        both = zip(estimates, found, strict=True)
        failed += any(e.verdict() == "slower" and chance <= MOST_CHANCE for e, chance in both)
    return failed / runs


def uneven(random, cases):
    """From 0.5% in the first case to 15% in the last."""
    return np.exp(random.normal(0, np.geomspace(0.005, 0.15, cases)[:, None], (cases, 5)))


def two_levels(random, cases):
    """One case in ten runs at half speed in half of its launches."""
    halved = (random.random((cases, 5)) < 0.5) & (np.arange(cases) % 10 == 9)[:, None]
    return speeds(random, cases) / (1 + halved)


NOISES = {"2%": speeds, "uneven": uneven, "two levels": two_levels}


# The noise that a case shares with its control, and then that which each has alone.
CONTROLLED_NOISES = {
    "2% alone": (0, 0.02),
    "5% shared, 1% alone": (0.05, 0.01),
    "uneven, shared and alone": [np.geomspace(0.005, top, 1000)[::5] for top in (0.15, 0.1)],
}


def controlled_side(random, config, noises, slowdowns):
    """Cases as long as their controls. `slowdowns` are the first case's and its control's."""
    shared, alone = (np.reshape(noise, (-1, 1)) for noise in noises)
    shape = (len(shared * alone), 5)
    machine = random.normal(0, shared, shape)
    own, control = (100 * np.exp(machine + random.normal(0, alone, shape)) for _ in range(2))
    own[0], control[0] = own[0] * (1 + slowdowns[0]), control[0] * (1 + slowdowns[1])
    usual = USUAL | {"config": config, "metric": "us", "unit": "us", "control": "cublas"}
    return [
        Row(**usual | {"size": f"{case + 1}"}, value=us, control_us=beside, share=beside / us)
        for case, launched in enumerate(zip(own.tolist(), control.tolist(), strict=True))
        for us, beside in zip(*launched, strict=True)
    ]


def one_run_rates(noises, runs, cases=200, slowdowns=(0, 0)):
    """The share of interleaved runs that fail the gate, and of their cases that read as changed."""
    random, failed, changed = np.random.default_rng(1), 0, 0
    noises = [np.broadcast_to(noise, cases) for noise in noises]
    for _ in range(runs):
        rows = controlled_side(random, "a", noises, (0, 0))
        rows += controlled_side(random, "b", noises, slowdowns)
        (comparison,) = compare_within(Side("run", locate(rows)), base="a")
        allow_for_chance([comparison], 0.05)
        failed += any(map(Gate(slower=True).fails, comparison.results))
        changed += sum(result.verdict in CHANGES for result in comparison.results)
    return failed / runs, changed / runs / cases


def run_rows(seed, cases, count=5, slowdown=0.0):
    values = 40_000 * speeds(np.random.default_rng(seed), cases, count, slowdown)
    for (case, launch), value in np.ndenumerate(values):
        numbers = {"value": value, "ci_low": value * 0.997, "ci_high": value * 1.003}
        yield Row(
            **USUAL | {"size": f"{case + 1}x64x64", "launch": launch + 1, "samples": 25},
            **{name: round(float(number), 2) for name, number in numbers.items()},
            **{"error": float(f"{value * 1e-11:.3g}"), "teams": 4096, "threads": 256},
        )


def cost_of(*words, read=None):
    """An offbench command's exit status, seconds and resource usage, and its output as `read`."""
    command, start = [sys.executable, "-m", "offbench", *words], time.perf_counter()
    output = subprocess.PIPE if read else subprocess.DEVNULL
    with subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as job:
        said = read and read(job.stdout)
        _, status, usage = os.wait4(job.pid, 0)
    return status, time.perf_counter() - start, usage, said


def print_cost(folder, rows, count, forms):
    paths = [write(folder / f"{n}.csv", run_rows(n, rows // count, count)) for n in (1, 2)]
    for form in forms:
        status, seconds, usage, _ = cost_of("compare", *paths, "--format", form)
        assert status == 0, form
        print(
            f"{rows:>7} rows, {count:>6} launches, {form:<8}"
            f"{usage.ru_utime + usage.ru_stime:5.1f} s CPU, {seconds:5.1f} s "
            f"elapsed, {usage.ru_maxrss >> 10} MiB",
            flush=True,
        )


def main():
    for count, noise in [(n, (0.02, 0.02)) for n in (5, 3, 10)] + [(5, (0.01, 0.08))]:
        for slowdown in (0, 0.1):
            shares = rates(slowdown, count, noise=noise)
            listed = ", ".join(f"{share:.2%} {name}" for name, share in shares.items())
            print(f"{count} launches, noise {noise}, {slowdown:.0%} slowdown: {listed}")
    for name, noise in NOISES.items():
        shares = (gate_rates(noise, 1000, slowdown=slowdown) for slowdown in (0, 0.1, 1.5))
        print(f"gate, noise {name}: " + ", ".join(f"{share:.1%}" for share in shares), flush=True)
    for name, noises in CONTROLLED_NOISES.items():
        failed, changed = one_run_rates(noises, 1000)
        caught = (one_run_rates(noises, 200, slowdowns=each)[0] for each in ((0.1, 0), (1, 1)))
        shares = ", ".join(f"{share:.1%}" for share in (failed, *caught))
        print(f"one run, noise {name}: {shares}; {changed:.2%} false verdicts", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (50_000, 100_000, 200_000):
            print_cost(Path(folder), rows, 5, ["table"])
        print_cost(Path(folder), 100_000, 100_000, ["table"])
        print_cost(Path(folder), 100_000, 1, ["table", "markdown", "csv", "json"])


if __name__ == "__main__":
    main()
