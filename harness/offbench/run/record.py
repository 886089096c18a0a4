"""run.json: the machine, the builds and the request behind a run."""

import hashlib
import json
import os
import platform
import re
import socket
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from offbench import project
from offbench.build.built import Build, settings_of
from offbench.errors import UsageError
from offbench.run import assembler, queries, suite
from offbench.run.folder import DESCRIPTION
from offbench.run.plan import Options, Plan
from offbench.run.process import Process
from offbench.run.targets import Target

SETTINGS = ("OMP_", "LIBOMPTARGET_", "GOMP_", "CUDA_", "KMP_", "ACC_", "OPENBLAS_")
RUNTIME_LIBRARY = re.compile(r"=> (\S*/lib(?:[gi]?omp|nvomp|mpi)[^/\s]*) ")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _system() -> str:
    try:
        name = platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        name = platform.system()
    return f"{name}, kernel {platform.release()}, {platform.machine()}"


def _nvidia() -> dict[str, Any]:
    fields = "--query-gpu=name,uuid,memory.total,driver_version"
    query = Process(["nvidia-smi", fields, "--format=csv,noheader"], {})
    lines = [line.rsplit(", ", 3) for line in query.output().splitlines()]
    cards = [line for line in lines if len(line) == 4 and query.code == 0]
    return {
        "driver": cards[0][3] if cards else "",
        "gpus": [{"name": name, "uuid": uuid, "memory": memory} for name, uuid, memory, _ in cards],
    }


def _config(target: Target, names: Sequence[str], driver: str) -> dict[str, Any]:
    built = [path for path in map(target.program, names) if path]
    if not built:
        return {"failure": target.build.failure}
    try:
        version = " ".join(queries.ask(built[0], "--version").split())
    except queries.QueryError as error:
        version = str(error)
    linked = Process(["ldd", *map(str, built)], {}).output()
    return {
        "version": version,
        "compiler_version": settings_of(target.build.folder).get("compiler_version", ""),
        "assembler": assembler.of(built, driver),
        "runtime": sorted({Path(lib).resolve().name for lib in RUNTIME_LIBRARY.findall(linked)}),
        "devices": [asdict(device) for device in target.devices],
        "programs": {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in built},
        "failure": "",
    }


def _suite(chosen: suite.Suite) -> dict[str, Any]:
    """With `settings`, compare says how two runs differ in what no `params` shows."""
    settings = [word for e in chosen.entries for word in (*map("=".join, e.env.items()), *e.args)]
    base = str(chosen.base) if any(entry.folder for entry in chosen.every_entry) else ""
    optional = {"programs": chosen.included, "base": base, "settings": " ".join(settings)}
    return {"name": chosen.name, "text": chosen.text} | {k: v for k, v in optional.items() if v}


def of_machine(cpu: str) -> dict[str, Any]:
    """How the record of every run starts."""
    return {
        "schema": 1,
        "offbench": project.version(),
        "commit": project.commit(),
        "started": now(),
        "finished": None,
        "hostname": socket.gethostname(),
        "os": _system(),
        "cpu": cpu,
        "cpu_threads": len(os.sched_getaffinity(0)),
        "memory_bytes": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        **_nvidia(),
        "environment": {k: v for k, v in sorted(os.environ.items()) if k.startswith(SETTINGS)},
    }


def of(plan: Plan) -> dict[str, Any]:
    names = list(dict.fromkeys(entry.program for entry in plan.suite.every_entry))
    cpus = (d.name for target in plan.targets for d in target.of_kind("host") if d.name)
    described = {job.program.name: job.program.description.record for job in plan.jobs}
    machine = of_machine(next(cpus, ""))
    return machine | {
        "configs": {
            target.config: _config(target, names, machine["driver"]) for target in plan.targets
        },
        "built": {target.config: {"programs": target.build.asked} for target in plan.targets},
        "suite": _suite(plan.suite),
        "options": asdict(plan.options),
        "programs": {name: record for name, record in described.items() if record},
    }


def require_same(earlier: dict[str, Any], current: dict[str, Any]) -> None:
    """Launches from another node, build or setting must not pass for launches of this run."""
    for key in ("hostname", "driver", "cpu_threads", "environment", "configs"):
        if difference := _difference(key, earlier.get(key), current[key]):
            raise UsageError(f"can't resume: {difference}. Restore that, or start a new run.")


def _difference(name: str, before: object, after: object) -> str:
    if isinstance(before, dict) and isinstance(after, dict):
        # The assembler follows from the programs and the driver, and not every record has it.
        keys = (key for key in before | after if key != "assembler")
        found = (_difference(f"{name}.{k}", before.get(k), after.get(k)) for k in keys)
        return next(filter(None, found), "")
    return "" if before == after else f"{name} was {before or 'unset'}, and is {after or 'unset'}"


def _asked(record: dict[str, Any], config: str) -> tuple[str, ...] | None:
    """The programs that the run built. What was built since then must not change its plan."""
    names = record.get("built", {}).get(config, {}).get("programs")
    return None if names is None else tuple(names)


def read(run: Path) -> tuple[dict[str, Any], suite.Suite, Options, list[Build]]:
    """A run's record, and what it was planned from."""
    path, root = run / DESCRIPTION, project.workspace() / "build"
    try:
        record = json.loads(path.read_text())
        kept, options = record["suite"], Options(**record["options"])
        included, base = kept.get("programs", {}), Path(kept.get("base", ""))
        chosen = suite.parse(kept["name"], kept["text"], included, options.programs, base)
        built = [
            Build(name, root / name, config["failure"], chosen.folders, asked=_asked(record, name))
            for name, config in record["configs"].items()
        ]
        return record, chosen, options, built
    except OSError as error:
        raise UsageError(
            f"can't resume {run}: {path}: {error.strerror}. Give a run folder, like results/latest."
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UsageError(f"can't resume {run}: {path} does not describe a run.") from None
