"""Diagnoses the user's own program from its file, for this node or for a named GPU."""

import shlex
from collections.abc import Callable
from pathlib import Path

from offbench.binaries import elf, loader, units
from offbench.binaries.kernels import listing
from offbench.binaries.loader import Closure
from offbench.binaries.units import Unit
from offbench.doctor import default_device, fit, releases, runtime
from offbench.doctor.diagnosis import Diagnosis
from offbench.doctor.runtime import Runtime

# Examines the node, given the driver library that the program's runtime would ask for.
Survey = Callable[[str], Diagnosis]

# A GPU node has these, so a login node need not.
_FROM_DRIVER = ("libcuda.so", "libnvidia-")
_SUCCESS = (
    "Nothing in the file stands in the way of the regions above. A file can't show what `if` and "
    "`device` clauses will choose, a library that is loaded with dlopen, or a region that Clang "
    "optimised without offload flags. `offbench trace -- {}` shows where regions really run."
)


def diagnose(path: Path, target: int | Survey) -> Diagnosis:
    """`target` is a GPU's architecture, 90 for sm_90, or the means to examine this node."""
    closure = loader.load(elf.read(path))
    found = units.with_target_regions(closure)
    runtimes = {unit.family: runtime.find(closure, unit.family) for unit in found}
    report = _start(path, target, [each for each in runtimes.values() if each])
    gpus = [int(device["arch"].removeprefix("sm_")) for device in report.devices]

    known = _check_compiler(report, closure, found)
    _check_libraries(report, closure, excuse_driver=isinstance(target, int))
    if known:
        _check_regions(report, closure, found, gpus)
        for unit in found:
            _check_unit(report, closure, unit, runtimes[unit.family], gpus)
        for family in dict.fromkeys(unit.family for unit in found if unit.images):
            _check_rivals(report, closure, family)
        for unit in {unit.is_openacc: unit for unit in reversed(found)}.values():
            default_device.check(report, unit, gpus, here=not isinstance(target, int))
    return report


def _start(path: Path, target: int | Survey, runtimes: list[Runtime]) -> Diagnosis:
    where = f"a node with an sm_{target} GPU" if isinstance(target, int) else "this node"
    is_library = ".so" in path.suffixes
    command = (
        "PROGRAM" if is_library else shlex.quote(str(path) if path.parent.name else f"./{path}")
    )
    report = Diagnosis(f"{path}, on {where}", _SUCCESS.format(command), regions=[])
    if isinstance(target, int):
        report.devices = [{"kind": "gpu", "arch": f"sm_{target}"}]
    else:
        node = target(runtimes[0].libcuda() if runtimes else "libcuda.so.1")
        report.checks, report.found, report.devices = node.checks, node.found, node.devices
    return report


def _check_compiler(report: Diagnosis, closure: Closure, found: list[Unit]) -> bool:
    program = closure.program.file
    names = "; ".join(units.compilers(program)) or "not recorded in the file"
    for file in (program, *(unit.file for unit in found)):
        if evidence := units.foreign_toolchain(file):
            report.check("compiler", "fail", f"{names}: only Clang and GCC are understood")
            report.blame("CANNOT_TELL", file.path.name, evidence)
            return False
    report.check("compiler", "ok" if program.producers else "note", names)
    return True


def _check_libraries(report: Diagnosis, closure: Closure, *, excuse_driver: bool) -> None:
    of_driver = [why for name, why in closure.missing.items() if name.startswith(_FROM_DRIVER)]
    others = [why for why in closure.missing.values() if why not in of_driver]
    if others:
        report.blame("LIBRARY_MISSING", closure.program.file.path.name, "; ".join(others))
    if of_driver and not excuse_driver:
        report.blame("LIBCUDA_MISSING", "; ".join(of_driver))
    if others or (of_driver and not excuse_driver):
        report.check("libraries", "fail", "; ".join(closure.missing.values()))
    elif of_driver:
        report.check("libraries", "note", f"{'; '.join(of_driver)}, but comes with the driver")
    else:
        report.check("libraries", "ok", f"all {len(closure.libraries)} resolve here")


def _check_regions(report: Diagnosis, closure: Closure, found: list[Unit], gpus: list[int]) -> None:
    program = closure.program.file
    if found:
        names = dict.fromkeys(unit.file.path.name for unit in found)
        report.check("target regions", "ok", f"in {', '.join(names)}")
        return
    openmp = closure.named("libomp.") or closure.named("libiomp") or closure.named("libgomp")
    report.check("runtime", "note", str(openmp.file.path) if openmp else "no OpenMP runtime")
    if any(not name.startswith(_FROM_DRIVER) for name in closure.missing):
        report.check("target regions", "skip", "none found, but a missing library may hold some")
        return
    report.check("target regions", "fail", "none found")
    family = units.likely_family(program)
    # A region leaves a trace under GCC's -fopenmp alone, but under Clang only with offload flags.
    lacking = "offload" if family == "llvm" else "OpenMP"
    report.blame("NO_TARGET_REGION", program.path.name, fit.offload_flags(family, gpus), lacking)


def _check_unit(
    report: Diagnosis, closure: Closure, unit: Unit, used: Runtime | None, gpus: list[int]
) -> None:
    _check_runtime(report, closure, unit, used)
    faults = fit.faults(unit, gpus, used.llvm if used else ())
    listed = ", ".join(map(str, unit.images)) or "none"
    report.check("device images", "fail" if faults else "ok", f"{unit.file.path.name}: {listed}")
    report.found += faults
    if unit.images and not unit.doubt:
        _check_kernels(report, unit, gpus)
    if unit.kernels.needs_unified_memory:
        _check_unified_memory(report, unit, used)


def _check_kernels(report: Diagnosis, unit: Unit, gpus: list[int]) -> None:
    name, known, faults = unit.file.path.name, unit.kernels, fit.kernel_faults(unit, gpus)
    status = "fail" if faults else "note" if known.unread else "ok"
    unread = f"; not compared with the images, since {known.unread}" if known.unread else ""
    report.check("kernels", status, f"{name}: {listing(known.asked) or 'none'}{unread}")
    report.found += faults
    report.regions = (report.regions or []) + [
        {"file": name, "function": place.function, "line": place.line} for place in known.asked
    ]


def _check_unified_memory(report: Diagnosis, unit: Unit, used: Runtime | None) -> None:
    name = unit.file.path.name
    reaches = [device.get("reaches_pageable_memory") for device in report.devices]
    needs = f"{name} requires unified_shared_memory"
    if used and used.refuses_unified_memory():
        report.check("requirements", "fail", needs)
        report.blame("GOMP_WITHOUT_USM", name)
    elif False in reaches:
        report.check("requirements", "fail", needs)
        report.blame("NODE_WITHOUT_USM", name)
    elif reaches and all(reaches):
        report.check("requirements", "ok", f"{needs}, and the GPUs can reach pageable memory")
    else:
        depends = "whether a GPU can reach pageable memory depends on its node: ask again there"
        report.check("requirements", "note", f"{needs}, and {depends}")


def _check_rivals(report: Diagnosis, closure: Closure, family: str) -> None:
    ahead, behind = runtime.rivals(closure, family)
    own = closure.named(runtime.LIBRARY[family])
    if not own:
        return
    for rival in (*ahead, *behind):
        needer = (rival.parent or closure.program).file.path.name
        what = f"{rival.file.soname}, which {needer} brings,"
        order = "before" if rival in ahead else "after"
        detail = f"{what} loads {order} {own.file.soname}"
        report.check("other runtime", "fail" if rival in ahead else "note", detail)
        if rival in ahead:
            report.blame("TWO_RUNTIMES", closure.program.file.path.name, detail, rival.file.soname)


def _check_runtime(report: Diagnosis, closure: Closure, unit: Unit, used: Runtime | None) -> None:
    needs_cuda = any(image.kind in ("cubin", "ptx", "bitcode") for image in unit.images)
    if not used:
        host_only = closure.named("libomp.")
        detail = f"{host_only.file.path}, without an" if host_only else "no"
        report.check("runtime", "fail" if needs_cuda else "note", f"{detail} offload runtime")
        if needs_cuda and not unit.doubt:
            name = runtime.LIBRARY[unit.family]
            if not any(missing.startswith(name) for missing in closure.missing):
                report.blame("CANNOT_TELL", unit.file.path.name, f"it is not linked with {name}")
        return
    status = "ok" if used.plugin else "fail" if needs_cuda else "note"
    plugin = "with" if used.plugin else "without"
    report.check("runtime", status, f"{used.library.file.path}, {plugin} its CUDA plugin")
    if used.fault and needs_cuda:
        report.found.append(used.fault)
    if faults := releases.faults(closure, unit, used):
        report.check("releases", "fail", f"{unit.file.path.name} and its runtime do not match")
        report.found += faults
