"""Diagnoses the user's own program from its file, for this node or for a named GPU."""

import shlex
from collections.abc import Callable
from pathlib import Path

from offbench.binaries import compilers, elf, images, kernel_names, loader, offload_code
from offbench.binaries.loader import Closure
from offbench.binaries.offload_code import OffloadCode
from offbench.doctor import (
    code_checks,
    default_device,
    image_checks,
    regions,
    runtime,
    version_checks,
)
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
    found = offload_code.find(closure)
    runtimes = {code.family: runtime.find(closure, code.family) for code in found}
    report = _start(path, target, [each for each in runtimes.values() if each])
    gpus = [int(device["arch"].removeprefix("sm_")) for device in report.devices]

    known = _check_compiler(report, closure, found)
    _check_libraries(report, closure, excuse_driver=isinstance(target, int))
    if known:
        _check_regions(report, closure, found, gpus)
        for code in found:
            _check_code(report, closure, code, runtimes[code.family], gpus)
        for family in dict.fromkeys(code.family for code in found if code.images):
            _check_other_runtimes(report, closure, family)
        for code in {code.is_openacc: code for code in reversed(found)}.values():
            default_device.check(report, code, gpus, here=not isinstance(target, int))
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


def _check_compiler(report: Diagnosis, closure: Closure, found: list[OffloadCode]) -> bool:
    program = closure.program.file
    names = "; ".join(compilers.of(program)) or "not recorded in the file"
    for file in (program, *(code.file for code in found)):
        if evidence := compilers.foreign_toolchain(file):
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


def _check_regions(
    report: Diagnosis, closure: Closure, found: list[OffloadCode], gpus: list[int]
) -> None:
    program = closure.program.file
    if found:
        names = dict.fromkeys(code.file.path.name for code in found)
        report.check("target regions", "ok", f"in {', '.join(names)}")
        return
    openmp = closure.named("libomp.") or closure.named("libiomp") or closure.named("libgomp")
    report.check("runtime", "note", str(openmp.file.path) if openmp else "no OpenMP runtime")
    if any(not name.startswith(_FROM_DRIVER) for name in closure.missing):
        report.check("target regions", "skip", "none found, but a missing library may hold some")
        return
    report.check("target regions", "fail", "none found")
    family = compilers.likely_family(program)
    # A region leaves a trace under GCC's -fopenmp alone, but under Clang only with offload flags.
    lacking = "offload" if family == "llvm" else "OpenMP"
    report.blame(
        "NO_TARGET_REGION", program.path.name, image_checks.offload_flags(family, gpus), lacking
    )


def _check_code(
    report: Diagnosis, closure: Closure, code: OffloadCode, used: Runtime | None, gpus: list[int]
) -> None:
    _check_runtime(report, closure, code, used)
    faults = code_checks.image_faults(code, gpus, used.llvm if used else ())
    listed = images.listing(code.images)
    report.check("device images", "fail" if faults else "ok", f"{code.file.path.name}: {listed}")
    report.found += faults
    if code.images and not code.doubt:
        _check_kernels(report, code, gpus)
    if code.kernels.needs_unified_memory:
        _check_unified_memory(report, code, used)


def _check_kernels(report: Diagnosis, code: OffloadCode, gpus: list[int]) -> None:
    name, known, faults = code.file.path.name, code.kernels, code_checks.kernel_faults(code, gpus)
    status = "fail" if faults else "note" if known.unread else "ok"
    unread = f"; not compared with the images, since {known.unread}" if known.unread else ""
    listed = kernel_names.listing(known.asked) or "none"
    report.check("kernels", status, f"{name}: {listed}{unread}")
    report.found += faults
    report.regions = [*(report.regions or []), *regions.of(code, gpus[0] if gpus else 0)]


def _check_unified_memory(report: Diagnosis, code: OffloadCode, used: Runtime | None) -> None:
    name = code.file.path.name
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


def _check_other_runtimes(report: Diagnosis, closure: Closure, family: str) -> None:
    ahead, behind = runtime.others(closure, family)
    own = closure.named(runtime.LIBRARY[family])
    if not own:
        return
    for other in (*ahead, *behind):
        needer = (other.parent or closure.program).file.path.name
        what = f"{other.file.soname}, which {needer} brings,"
        order = "before" if other in ahead else "after"
        detail = f"{what} loads {order} {own.file.soname}"
        report.check("other runtime", "fail" if other in ahead else "note", detail)
        if other in ahead:
            report.blame("TWO_RUNTIMES", closure.program.file.path.name, detail, other.file.soname)


def _check_runtime(
    report: Diagnosis, closure: Closure, code: OffloadCode, used: Runtime | None
) -> None:
    needs_cuda = any(image.kind in ("cubin", "ptx", "bitcode") for image in code.images)
    if not used:
        host_only = closure.named("libomp.")
        detail = f"{host_only.file.path}, without an" if host_only else "no"
        report.check("runtime", "fail" if needs_cuda else "note", f"{detail} offload runtime")
        if needs_cuda and not code.doubt:
            name = runtime.LIBRARY[code.family]
            if not any(missing.startswith(name) for missing in closure.missing):
                report.blame("CANNOT_TELL", code.file.path.name, f"it is not linked with {name}")
        return
    status = "ok" if used.plugin else "fail" if needs_cuda else "note"
    plugin = "with" if used.plugin else "without"
    report.check("runtime", status, f"{used.library.file.path}, {plugin} its CUDA plugin")
    if used.fault and needs_cuda:
        report.found.append(used.fault)
    if faults := version_checks.faults(closure, code, used):
        report.check("releases", "fail", f"{code.file.path.name} and its runtime do not match")
        report.found += faults
