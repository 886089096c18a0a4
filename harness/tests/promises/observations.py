"""What a built checkout shows its users, as lines of text to set against those in release/.

To record a release, run this file with the path of its checkout, built for the CPU's configs, and
with harness/ and harness/tests/ on PYTHONPATH.
"""

import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import support

from offbench.build import builds
from offbench.run import launch

RELEASE = Path(__file__).with_name("release")
STORED_RUN = RELEASE / "run"
CONFIG = "clang-emulated"
COMMANDS = ("run", "compare", "report", "doctor", "scaling")
SUITES = ("quick", "default", "full")

# For each benchmark, the ranks and the arguments of a run of every variant.
SMALL_RUNS = {
    "matmul": (0, "--size 3x4x5 --device all"),
    "scratch": (0, "--size 4 --scratch 16 --teams 2 --threads 2"),
    "footprint": (0, "--size 65536"),
    "transfer": (0, "--size 4KiB --managed"),
    "stream": (0, "--size 4KiB --type f32,f64"),
    "overhead": (0, "--threads 2"),
    "mpi-matmul": (2, "--size 16 --scaling strong,weak"),
    "mpi-exchange": (2, "--size 4096"),
}
PROGRAMS = (*SMALL_RUNS, "doctor", "bind-gpu")

# For each node, its configs with the GPUs that each pretends to see.
NODES = {
    "cpu": {"clang-emulated": 0, "gcc-host": 0},
    "gpu": {"clang-nvptx": 2, "gcc-nvptx": 1, "clang-emulated": 0, "gcc-host": 0},
}


def _output(*command, **options):
    result = support.run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def offbench(root, *args):
    """The command that starts the harness of `root` under this Python."""
    hidden = f":{RELEASE.with_name('no_charts')}" if args[0] == "run" else ""
    return [
        "env",
        f"PYTHONPATH={root / 'harness'}{hidden}",
        sys.executable,
        "-m",
        "offbench",
        *args,
    ]


def _squeezed(name, lines):
    return [f"{name}: {' '.join(line.split())}" for line in lines]


def program_flags(root):
    found = []
    for name in PROGRAMS:
        lines = _output(root / "build" / CONFIG / name, "--help").splitlines()
        found += _squeezed(name, (line for line in lines if re.match(r"Usage|  (--|[A-Z])", line)))
    return found


def variants(root):
    listed = {name: _output(root / "build" / CONFIG / name, "--list") for name in SMALL_RUNS}
    return [line for name, text in listed.items() for line in _squeezed(name, text.splitlines())]


def command_flags(root):
    """Each flag of each command, and each of its choices. Those of --variant are a program's."""
    found = []
    for name in COMMANDS:
        usage = _output(*offbench(root, name, "--help"), env={"COLUMNS": "999"})
        for names in re.findall(r"^  (-.*?)(?:  |$)", usage, re.MULTILINE):
            flags = re.findall(r"(?<![\w-])--?[a-z-]+", names)
            choices = "".join(re.findall(r"{(.*?)}", names)[:1]).split(",")
            choices = [""] if flags == ["--variant"] else choices
            found += [f"{name}: {flag} {choice}".strip() for flag in flags for choice in choices]
    return found


def columns(root):
    flags = ("--variant", "host-serial", "--size", 1, "--repeat", 1, "--csv", "-")
    return _output(root / "build" / CONFIG / "matmul", *flags).splitlines()[0].split(",")


def case_keys(root):
    """Each case, with its metrics and their units. Which transport an MPI picks is left open."""
    build, cases = builds.Build(CONFIG, root / "build" / CONFIG), {}
    env = launch.OPEN_MPI_AS_ROOT | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "2"}
    for name, (ranks, flags) in SMALL_RUNS.items():
        mpirun = [*builds.mpi_launcher(build), *launch.OPEN_MPI_FLAGS, "-n", ranks] if ranks else []
        command = [*mpirun, build.folder / name, *flags.split(), "--repeat", 1]
        for row in support.rows(*command, env=env):
            if row["device"] in ("0", "host", "all"):
                row["params"] = re.sub(r"transport=\S+", "transport=*", row["params"])
                names = ("benchmark", "variant", "type", "size", "params", "ranks", "device")
                key = ",".join(row[column] for column in names)
                cases.setdefault(key, []).append(f"{row['metric']} ({row['unit']})")
    return [f"{key}: {', '.join(metrics)}" for key, metrics in cases.items()]


def _paths(value, path):
    if isinstance(value, dict):
        return [found for key, item in value.items() for found in _paths(item, f"{path}.{key}")]
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [found for item in value for found in _paths(item, f"{path}[]")]
    return [path]


def json_keys(root):
    with tempfile.TemporaryDirectory() as scratch:
        suite, run = Path(scratch, "suite.toml"), Path(scratch, "run")
        suite.write_text("[[case]]\nprogram = 'matmul'\nvariants = 'collapse'\nsizes = 8")
        flags = ("--no-build", "--suite", suite, "--config", CONFIG, "--output", run)
        _output(*offbench(root, "run", *flags))
        record = json.loads((run / "run.json").read_text()) | {"environment": "", "gpus": ""}
    compared = _output(*offbench(root, "compare", STORED_RUN, STORED_RUN, "--format", "json"))
    diagnosed = support.run(*offbench(root, "doctor", "--config", CONFIG, "--json")).stdout
    probed = support.run(root / "build" / CONFIG / "doctor", "--json").stdout
    texts = {"compare": compared, "offbench doctor": diagnosed, "doctor": probed}
    objects = {"run.json": record} | {name: json.loads(text) for name, text in texts.items()}
    return list(dict.fromkeys(p for name, value in objects.items() for p in _paths(value, name)))


def compare_columns(root):
    text = _output(*offbench(root, "compare", STORED_RUN, STORED_RUN, "--format", "csv"))
    return text.splitlines()[0].split(",")


def scaling(root):
    """The figures of a projection, which has no JSON."""
    speeds = ("--gflops", 50000, "--latency", 5, "--bandwidth", 20, "--memory", 3000)
    lines = _output(*offbench(root, "scaling", *speeds), env={"COLUMNS": "100"}).splitlines()
    return [" ".join(line.split()) for line in lines if re.match(r" *\d[\d,]* +\d", line)]


def _script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def _remembering(program, answers):
    """Lines of shell that ask it each question once, since MPI's libraries are slow to load."""
    return (
        f'answer="{answers}/{program.name} $(echo "$*" | cksum)"\n'
        f'[ -e "$answer" ] || "{program}" "$@" >"$answer" || {{ rm "$answer"; exit 2; }}\n'
        'exec cat "$answer"'
    )


def make_node(root, node, configs):
    """A bundle of the real harness, suites and CPU programs, which may pretend to see GPUs."""
    for name in ("harness/offbench", "configs/suites"):
        shutil.copytree(root / name, node / name)
    for path in [root / "VERSION", *root.glob("bench/*/suite.toml")]:
        (node / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, node / path.relative_to(root))
    _script(node / "mpirun", "echo Open MPI")
    for config, gpus in configs.items():
        real = root / "build" / ("gcc-host" if gpus else config)
        devices = [f"{n},gpu,Mock," for n in range(gpus)]
        listing = "\n".join(["device,device_kind,device_name,device_uuid", *devices, "host,host,,"])
        pretence = f'[ "$1" = --list-devices ] && exec echo "{listing}"\n' if gpus else ""
        for name in {*PROGRAMS, *(path.parent.name for path in root.glob("bench/*/suite.toml"))}:
            body = f'{pretence}exec "{real / name}" "$@"'
            if name.startswith("mpi-"):
                body = _remembering(real / name, node.parent)
            _script(node / "build" / config / name, body)
        settings = json.dumps({"mpirun": str(node / "mpirun")})
        (node / "build" / config / "settings.json").write_text(settings)


def plan(node, *flags):
    """Each command of a dry run, with how often it is launched, program by program."""
    text = _output(*offbench(node, "run", "--dry-run", *flags))
    text = text.replace(f"{node}/build/", "").replace(f"{node}/", "").replace(" --csv -", "")
    counts = Counter(text.splitlines())
    commands = sorted(counts, key=lambda line: re.search(r"/([\w-]+) --device", line)[1])
    return [f"{counts[command]} {command}" for command in commands]


def recorded(name):
    return (RELEASE / f"{name}.txt").read_text().splitlines()


def _record(root):
    observers = (program_flags, variants, command_flags, columns, case_keys, json_keys)
    found = {each.__name__: each(root) for each in (*observers, compare_columns, scaling)}
    for name, configs in NODES.items():
        with tempfile.TemporaryDirectory() as scratch:
            make_node(root, node := Path(scratch, name), configs)
            found |= {f"plan_{s}_{name}": plan(node, "--suite", s) for s in SUITES}
    for name, lines in found.items():
        (RELEASE / f"{name}.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    _record(Path(sys.argv[1]).resolve())
