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
    """The named builds, or all. A missing doctor program is built, where there are sources."""
    built = builds.available(configs, build=False)
    if not _with_doctor(built):
        return _build(configs)
    lacking = [build for build in built if not _with_doctor([build])]
    if lacking and project.has_sources():
        builds.available([build.config for build in lacking], programs=["doctor"])
    for build in lacking:
        if not _with_doctor([build]):
            advice = _how_to_build(build)
            print(f"offbench doctor: {build.config} is left out. {advice}", file=sys.stderr)
    return _with_doctor(built)


def any_doctor() -> Build:
    """Any config can examine the node, and gcc-host is the one that needs nothing fetched."""
    return (_with_doctor(builds.available(build=False)) or _build(["gcc-host"]))[0]


def _how_to_build(build: Build) -> str:
    if project.FROM_WHEEL:
        return f"`offbench run --suite quick --config {build.config}` builds its doctor."
    where = "" if project.is_checkout() else " in a checkout, and copy or install that again"
    return f"Build its doctor with `make CONFIG={build.config} PROGRAMS=doctor`{where}."


def _with_doctor(found: list[Build]) -> list[Build]:
    return [build for build in found if (build.folder / "doctor").is_file()]


def _build(configs: list[str]) -> list[Build]:
    made = builds.available(configs, programs=["doctor"]) if project.has_sources() else []
    if not _with_doctor(made):
        failures = "".join(f"{build.config}: {build.failure}. " for build in made)
        check = "Run `make`, or check" if project.is_checkout() else "Check"
        raise OffbenchError(
            f"no doctor program is built to examine this node. {failures}{check} "
            "a file alone with `offbench doctor FILE --arch sm_90`."
        )
    return _with_doctor(made)
