"""Seeded fleets, healthy or with one fault. As a script, it prints the rates in the manual.

PYTHONPATH=harness:harness/tests python3 harness/tests/many/seeded_fleets.py
"""

import functools

import numpy as np
import support

from offbench.analysis.cases import Case, case_of, grouped
from offbench.analysis.readings import Reading
from offbench.fleet.devices import FleetDevice, Work
from offbench.fleet.peers import compare_speeds
from offbench.results.reader import read_rows

# The 23 timed cases and metrics of integrations/fleet.toml.
CASES = [
    *(
        Case("matmul", variant, real, "4096", "", 1, metric)
        for variant in ("tuned", "cublas")
        for real in ("f32", "f64")
        for metric in ("gflops", "gflops_with_transfer", "device_us")
    ),
    *(Case("stream", variant, "f64", "1", "", 1, "gbps") for variant in ("triad-tuned", "copy")),
    Case("stream", "triad-tuned", "f64", "1", "", 1, "device_us"),
    *(
        Case("transfer", variant, "", "1", "", 1, metric)
        for variant in ("update-pinned", "driver-pinned")
        for metric in ("h2d_gbps", "h2d_us", "d2h_gbps", "d2h_us")
    ),
]


@functools.cache
def real_launches():
    """The three launches of each case on the reference's GPU, as logarithms about their mean."""
    rows = [row for row in read_rows(support.REFERENCE) if row.device == "0" and row.value]
    cases = grouped(rows, lambda row: (case_of(row), row.config)).values()
    logs = np.log([[row.value for row in own] for own in cases if len(own) == 3])
    return (logs - logs.mean(axis=1, keepdims=True)) * np.sqrt(3 / 2)


def real(random, shape):
    """Each case draws from the launches of one real case."""
    own = random.choice(real_launches(), shape[0])
    return own[np.arange(shape[0])[:, None, None], random.integers(3, size=shape)]


def normal(noise):
    return lambda random, shape: random.normal(0, noise, shape)


def strays(random, shape):
    return random.normal(0, 0.02, shape) - np.log(1.2) * (random.random(shape) < 0.01)


def unlike(random, shape):
    return random.normal(0, 0.01, shape) + random.normal(0, 0.02, (shape[1], 1))


# Each gives logarithms of speeds, by case, GPU and launch.
NOISES = {
    "1%": normal(0.01),
    "3%": normal(0.03),
    "10%": normal(0.1),
    "real": real,
    "strays": strays,
    "unlike": unlike,
}
# Each gives a speed from the case, the GPU's place in the fleet from 0 to 1, and the launch.
FAULTS = {
    "8% in everything": lambda case, gpu, launch: 1 if gpu else 0.92,
    "8% in f64 matmul": lambda case, gpu, launch: (
        0.92 if not gpu and case[:3:2] == ("matmul", "f64") else 1
    ),
    "half in one case": lambda case, gpu, launch: (
        0.5 if not gpu and case[:3] == CASES[0][:3] else 1
    ),
    "20% in one launch": lambda case, gpu, launch: 1 if gpu or launch else 0.8,
    "15% on half": lambda case, gpu, launch: 0.85 if gpu < 0.5 else 1,
}


def named_slow(seed, gpus, launches, noise, fault=lambda *_: 1, cases=CASES):
    """The numbers of the GPUs that fail."""
    speeds = np.exp(noise(np.random.default_rng(seed), (len(cases), gpus, launches))).tolist()
    devices = [FleetDevice(f"node{gpu}") for gpu in range(gpus)]
    for case, of_case in zip(cases, speeds, strict=True):
        for gpu, (device, own) in enumerate(zip(devices, of_case, strict=True)):
            values = [speed * fault(case, gpu / gpus, n) for n, speed in enumerate(own)]
            device.readings[Work(case, "", "", "")] = Reading(1, "GB/s", True, "ok", "", values)
    compare_speeds(devices, 0.05, gpus)
    return [gpu for gpu, device in enumerate(devices) if device.problems]


def main(trials=100):
    fleets = [(gpus, launches) for launches in (3, 1) for gpus in (3, 8, 64)]
    print("GPUs and launches:", *fleets)
    for name, noise in NOISES.items():
        passed = (sum(not named_slow(n, *f, noise) for n in range(trials)) for f in fleets)
        print(f"passed, {name}:", *(f"{count / trials:.0%}" for count in passed), flush=True)
    for name, fault in FAULTS.items():
        caught = (
            sum(0 in named_slow(n, *f, NOISES["1%"], fault) for n in range(trials // 4))
            for f in fleets
        )
        print(f"caught, {name}:", *(f"{4 * count / trials:.0%}" for count in caught), flush=True)


if __name__ == "__main__":
    main()
