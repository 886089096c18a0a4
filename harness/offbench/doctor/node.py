"""Runs the doctor program, which is what examines this node."""

import json
import subprocess
import sys

from offbench import project
from offbench.build import builds
from offbench.build.built import Build
from offbench.doctor.diagnosis import Diagnosis
from offbench.errors import OffbenchError


def diagnose(build: Build, *arguments: str) -> Diagnosis:
    program = build.folder / "doctor"
    try:
        result = subprocess.run(
            [program, "--json", *arguments], capture_output=True, text=True, check=False
        )
    except OSError as error:
        raise OffbenchError(
            f"{program} can't be run: {error.strerror}. {_how_to_build(build)}"
        ) from error
    try:
        return Diagnosis.from_json(json.loads(result.stdout))
    except (ValueError, KeyError) as error:
        said = result.stderr.strip() or f"exit code {result.returncode}"
        raise OffbenchError(f"{program} gave no diagnosis: {said}") from error


def survey(libcuda: str, *arguments: str) -> Diagnosis:
    """This node alone, as a runtime that asks for that driver library would find it."""
    return diagnose(any_doctor(), "--node", "--libcuda", libcuda, *arguments)


def diagnosis_text(build: Build) -> str:
    """That config's diagnosis, or the reason why there is none."""
    try:
        return diagnose(build).as_text()
    except OffbenchError as error:
        return f"{error}\n"


def doctors(configs: list[str]) -> list[Build]:
    """The builds to diagnose: those that are named, or else all and those for this node's GPU."""
    found = _completed(configs) if project.has_sources() else builds.available(configs, build=False)
    ready = _usable(found)
    for build in found:
        if build not in ready:
            advice = _how_to_build(build)
            print(f"offbench doctor: {build.config} is left out. {advice}", file=sys.stderr)
    return ready


def any_doctor() -> Build:
    """Any config can examine the node, and gcc-host is the one that needs nothing fetched."""
    found = list(filter(_has_doctor, builds.available(build=False)))
    if not found and project.has_sources():
        found = builds.available(["gcc-host"], programs=["doctor"])
    return _usable(found)[0]


def _completed(configs: list[str]) -> list[Build]:
    """Builds each doctor program that is missing. With nothing built or named, every config's."""
    built = builds.available(build=False)
    if not (built or configs):
        return builds.available(programs=["doctor"])
    names = configs or [*(build.config for build in built), *builds.missing_for_gpu(built)]
    ready = {build.config: build for build in built if _has_doctor(build)}
    lacking = [name for name in names if name not in ready]
    made = builds.available(lacking, programs=["doctor"]) if lacking else []
    return [ready[name] for name in dict.fromkeys(names) if name in ready] + made


def _has_doctor(build: Build) -> bool:
    return (build.folder / "doctor").is_file()


def _usable(found: list[Build]) -> list[Build]:
    """Those that have the doctor program. It is an error if none does."""
    if ready := list(filter(_has_doctor, found)):
        return ready
    failures = "".join(f"{build.config}: {build.failure}. " for build in found if build.failure)
    check = "Run `make`, or check" if project.is_checkout() else "Check"
    raise OffbenchError(
        f"no doctor program is built to examine this node. {failures}{check} "
        "a file alone with `offbench doctor FILE --arch sm_90`."
    )


def _how_to_build(build: Build) -> str:
    if project.FROM_WHEEL:
        return f"`offbench run --suite quick --config {build.config}` builds its doctor."
    where = "" if project.is_checkout() else " in a checkout, and copy or install that again"
    return f"Build its doctor with `make CONFIG={build.config} PROGRAMS=doctor`{where}."
