"""Made-up rows in the shape of a full run. None of these values is a measurement."""

import json

from offbench.results.row import Row
from offbench.results.writer import header_line, row_line

GPU = {"device": "0", "device_kind": "gpu", "device_name": "Example GPU 80GB HBM3"}
EMULATED = {"device": "0", "device_kind": "emulated", "device_name": "x86-64 plugin"}
HOST = {"device": "host", "device_kind": "host", "device_name": "Example CPU 8468 @ 2.10GHz"}

SLOW = {"target-only": 0.04, "teams-only": 9, "naive": 14, "nested": 250}
FAST = {"collapse": 3800, "loop": 3700, "simd": 440, "shared": 7000, "blocked": 33000}
TOP = {"tuned": 45000, "cublas": 50000}
ON_HOST = {"host-serial": 2, "host-naive": 25, "host-tuned": 900, "openblas": 1000}
REFERENCES = {"cublas": "cuBLAS", "openblas": "OpenBLAS"} | dict.fromkeys(
    ("device-copy", "driver-pinned", "driver-launch"), "the driver"
)
SIDES = (64, 128, 256, 512, 1000, 1024, 2048, 4096, 8192)
SHAPES = ("1000x37x515", "8192x8192x256", "256x256x32768", "16384x128x4096")


def row(variant="tuned", value=100.0, n=1024, on=GPU, **columns):
    defaults = {
        "benchmark": "matmul",
        "type": "f32",
        "size": f"{n}x{n}x{n}",
        "config": "clang-nvptx",
        "compiler": "clang 19",
        "flags": "-O3 -fopenmp",
        "hostname": "node1",
        "status": "ok",
        "reference": REFERENCES.get(variant, ""),
        "metric": "gflops",
        "unit": "GFLOP/s",
    }
    return Row(variant=variant, value=value, **{**defaults, **on, **columns})


def _case(variant, peak, size, on, **columns):
    m, n, k = map(int, size.split("x"))
    work, offloaded = 2e-9 * m * n * k, on is not HOST
    seconds = work / peak + 3e-5 * offloaded
    moving = 1e-9 * (m * k + k * n + m * n) * offloaded
    return [
        row(variant, work / time * noise, on=on, size=size, metric=metric, launch=i, **columns)
        for metric, time in (("gflops", seconds), ("gflops_with_transfer", seconds + moving))
        for i, noise in enumerate((1, 0.93, 1.02), 1)
    ]


def ladder(config="clang-nvptx", on=GPU, scale=1.0, types=("f32", "f64")):
    squares = [f"{n}x{n}x{n}" for n in SIDES]
    plan = [(SLOW, on, squares[2:3]), (FAST, on, squares[-2:]), (TOP, on, [*squares, *SHAPES])]
    rows = []
    for peaks, device, sizes in (*plan, (ON_HOST, HOST, squares[:-1])):
        for variant, peak in peaks.items():
            if variant == "cublas" and on is not GPU:
                continue
            for real_type in types:
                speed = peak * (1 if variant == "cublas" or device is HOST else scale)
                speed *= 0.6 if real_type == "f64" and variant != "cublas" else 1
                for size in sizes:
                    rows += _case(variant, speed, size, device, config=config, type=real_type)
    return rows


def full_run():
    gcc = {"config": "gcc-nvptx", "value": None}
    return [
        *ladder(),
        *ladder("gcc-nvptx", scale=0.1),
        row("openacc", None, status="skipped", note="this compiler has no OpenACC"),
        row("openacc", status="crashed", note="killed by SIGSEGV", **gcc),
        row("nested", status="timeout", note="no result within 60 s", **gcc),
        row("ping", 12.5, benchmark="novel", size="8", metric="latency", unit="us"),
    ]


def write_run(folder, rows, description=None):
    folder.mkdir(exist_ok=True)
    text = header_line() + "".join(map(row_line, rows))
    (folder / "results.csv").write_text(text, encoding="utf-8", newline="")
    if description is not None:
        (folder / "run.json").write_text(json.dumps(description))
    return folder


HOSTILE = (
    "</title></style><script>document.title='ran'</script><img src=/leak onerror=x>\"'--> "
    r"$\frac{$ {{7*7}} _ \x01 ../../out 日本 " + "W" * 300
).replace(r"\x01", "\x01")


def hostile_run():
    """Markup, mathtext, a control character and a very long word, in every free-text column."""
    names = ("config", "compiler", "flags", "hostname", "device_name", "note", "params", "type")
    text = dict.fromkeys(names, HOSTILE)
    rows = [
        row(HOSTILE, unit=HOSTILE, **text),
        row("tuned", 5.0, size=HOSTILE, **text),
        *(row(name, n=n, **text) for name in ("collapse", "cublas") for n in (64, 256, 1024)),
        row("tuned", **text),
        row("tuned", **{**text, "config": "other"}),
        row(HOSTILE, None, status="crashed", device=HOSTILE, **text),
        *(row(name, benchmark=HOSTILE, metric=HOSTILE, **text) for name in (HOSTILE, "other")),
    ]
    return rows, {HOSTILE: {HOSTILE: [HOSTILE]}, "half a character": "\ud800"}
