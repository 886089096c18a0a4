"""A benchmark program for the harness's tests. Each variant's name says how it behaves."""

import csv
import json
import os
import signal
import sys
import time
from itertools import product

# It starts hundreds of times, and does without pathlib, which is slow to import.
BUILD, NAME = os.path.split(sys.argv[0])
ROOT, _, CONFIG = BUILD.rsplit("/", 2)
VARIANTS = {
    "host-tuned": "host",
    **dict.fromkeys(("tuned", "cublas", "wrong", "fallback", "skip", "segv", "hang"), "device"),
    **dict.fromkeys(("silent", "huge", "late-segv", "segv-at-2", "waits-at-2", "noisy"), "device"),
}
COLUMNS = (
    "schema,benchmark,variant,type,size,params,ranks,config,compiler,flags,hostname,device,"
    "device_kind,device_name,launch,status,note,metric,unit,value"
)
METRICS = ["gflops", "gflops_with_transfer"]
DEFAULT_SIZES = os.environ.get("MOCK_SIZES", "8")
FLAGS = ["--scratch", "--repeat", "--seed", "--type"]
COMPILER = os.environ.get("MOCK_COMPILER", "cc 1")
NOTES = {"skip": 'no [bold]room[/x], "really"\nnone', "wrong": "off", "fallback": "on the host"}


def flag(name, default=""):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else default


PARAMS = f"scratch={flag('--scratch')}" if flag("--scratch") else ""


def cases():
    """Each variant, type and size as it was given."""
    lists = (flag("--variant", "tuned"), flag("--type", "f64"), flag("--size", DEFAULT_SIZES))
    return product(*(text.split(",") for text in lists))


def written(size):
    if size.count("x") not in (0, 2):
        print(f"matmul: size {size} is neither N nor MxNxK", file=sys.stderr)
        sys.exit(2)
    return size if "x" in size else "x".join([size] * 3)


def describe():
    device = flag("--device").replace("auto", "0")
    same = {"benchmark": NAME, "params": PARAMS, "ranks": 1, "device": device}
    description = {
        "name": NAME,
        "variants": [
            {"name": name, "on_host": where == "host", "metrics": METRICS}
            | {"reference": name == "cublas", "label": "cuBLAS" * (name == "cublas")}
            for name, where in VARIANTS.items()
        ],
        "metrics": [{"name": name, "unit": "GFLOP/s", "better": "higher"} for name in METRICS],
        "flags": [{"name": name} for name in FLAGS],
        "cases": [
            same | {"variant": variant, "type": real, "size": written(size), "given_size": size}
            for variant, real, size in cases()
        ],
    }
    print(f"runtime: a warning\n{json.dumps(description, indent=1)}\nlauncher: goodbye")


def devices():
    with open(f"{BUILD}/devices") as file:
        kinds = file.read().split()
    return {**{str(number): kind for number, kind in enumerate(kinds)}, "host": "host"}


def note_stuck(*pids):
    with open(f"{ROOT}/pids.new", "w") as file:
        print(*pids, file=file)
    os.rename(file.name, f"{ROOT}/pids")


def hang():
    """Like a launcher with a rank in a process group of its own, and both deaf to SIGTERM."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if child := os.fork():
        os.setpgid(child, child)
        note_stuck(os.getpid(), child)
    time.sleep(60)


def misbehave(variant, n):
    if variant == "segv" or (variant, n) == ("segv-at-2", 2):
        print("omptarget error: illegal address\nmore advice", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if variant == "hang":
        hang()
    if (variant, n) == ("waits-at-2", 2) and not os.path.exists(f"{ROOT}/pids"):
        note_stuck(os.getpid())
        time.sleep(60)
    if variant == "huge":
        print("matmul: that size needs 99 bytes, but 9 are free [no-room]", file=sys.stderr)
        sys.exit(2)
    if variant == "silent":
        sys.exit(0)
    if variant == "noisy":
        os.write(1, b'runtime: \xff a "warning, on standard output\n')


def scatter(variant, n):
    """`MOCK_SCATTER="tuned 8 3"` makes that case's first 3 launches differ, in each build."""
    *case, launches = os.environ.get("MOCK_SCATTER", "0").split()
    if case != [variant, str(n)]:
        return 1
    with open(f"{ROOT}/calls") as calls:
        launch = sum(call.startswith(f"{CONFIG} ") and f" {variant} " in call for call in calls)
    if f"{CONFIG} {launch}" == os.environ.get("MOCK_STUCK") and not os.path.exists(f"{ROOT}/pids"):
        note_stuck(os.getpid())
        time.sleep(60)
    return 1 if launch > int(launches) else 1.1 ** ((launch + len(CONFIG)) % 2 * 2 - 1)


def write_case(variant, real_type, size):
    n = int(size.split("x")[0])
    misbehave(variant, n)
    device = flag("--device").replace("auto", "0")
    status = {"wrong": "wrong", "fallback": "fallback", "skip": "skipped"}.get(variant, "ok")
    resident = {"host-tuned": 100, "cublas": 4000}.get(variant, 3000) * scatter(variant, n)
    case = [1, NAME, variant, real_type, size, PARAMS, os.environ.get("RANKS", "1")]
    where = [CONFIG, COMPILER, "'-O3", os.uname().nodename, device, devices()[device], "Mock"]
    for metric, value in (("gflops", resident), ("gflops_with_transfer", min(n, resident))):
        result = [status, NOTES.get(variant), metric, "GFLOP/s", value if status == "ok" else ""]
        csv.writer(sys.stdout).writerow([*case, *where, 1, *result])
    sys.stdout.flush()


def measure():
    with open(f"{ROOT}/calls", "a") as calls:
        print(CONFIG, *sys.argv[1:], file=calls)
    print(COLUMNS, flush=True)
    for variant, real_type, size in cases():
        write_case(variant, real_type, written(size))
    if flag("--variant") == "late-segv":
        os.kill(os.getpid(), signal.SIGKILL)
    sys.exit(flag("--variant") in ("wrong", "fallback"))


if "--describe" in sys.argv:
    describe()
elif "--list-devices" in sys.argv:
    print("device,device_kind,device_name,device_uuid,memory_bytes")
    print("\n".join(f"{number},{kind},Mock,,1" for number, kind in devices().items()))
elif "--version" in sys.argv:
    print("mock 1")
else:
    measure()
