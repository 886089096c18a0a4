"""Whether the runtime that a program would load is of the release that its compiler expects.

LLVM promises nothing between two major releases of Clang, libomptarget and its plugins. libgomp
numbers its interface, takes an image of its own number or below, and a plugin only of its own.
"""

import re

from offbench.binaries import compilers
from offbench.binaries.elf import Elf
from offbench.binaries.images import major_in, release_in
from offbench.binaries.loader import Closure
from offbench.binaries.offload_code import OffloadCode
from offbench.doctor.causes import Cause, cause
from offbench.doctor.runtime import Runtime

# GOMP_VERSION, the first GCC that has it, and a name that its libgomp and its plugin both gained.
_GOMP = {3: (14, b"GOMP_OFFLOAD_memcpy2d"), 2: (13, b"GOMP_PLUGIN_target_rev")}
_GCC = {3: "GCC 14 or later", 2: "GCC 13", 1: "GCC 12 or older"}
# On x86-64, the call that registers PTX: edx is the device's type, and edi has the version.
_GOMP_REGISTERS = re.compile(rb"\xba\x05\0\0\0.{0,24}?\xbf.\0([\x01-\x09])\0[\xe8\xff\x67]", re.S)

_LLVM_CALL = re.compile(r"__tgt_|__kmpc_|(llvm_)?ompx?_")
_NOWAIT = "__kmpc_omp_target_task_alloc"
_NEW_ENTRIES, _KERNEL_ENVIRONMENT = 20, 18  # The releases of LLVM that brought them.


def faults(closure: Closure, code: OffloadCode, used: Runtime) -> list[Cause]:
    if not code.images:  # Its regions never reach the offload runtime.
        return []
    if code.family == "gcc":
        return _of_gcc(code, used)
    return _of_llvm(code, used) or _missing_calls(closure, code, used)


def _of_gcc(code: OffloadCode, used: Runtime) -> list[Cause]:
    own = _gomp_version(used.library.file)
    library = f"{used.library.file.path}, of {_GCC[own]}"
    if own < (wanted := _gomp_version_asked(code.file)):
        return [cause("RUNTIME_TOO_OLD", code.file.path.name, _GCC[wanted], library)]
    if used.plugin and (other := _gomp_version(used.plugin.file)) != own:
        plugin = f"{used.plugin.file.path}, of {_GCC[other]}"
        return [cause("PLUGIN_OF_OTHER_RELEASE", library, plugin)]
    return []


def _gomp_version(file: Elf) -> int:
    return next((number for number, (_, name) in _GOMP.items() if file.holds(name)), 1)


def _gomp_version_asked(file: Elf) -> int:
    """The code tells best, since a newer GCC may have signed a part that has no region."""
    if calls := _GOMP_REGISTERS.findall(file.data) if file.machine == "EM_X86_64" else []:
        return min(ord(max(calls)), max(_GOMP))
    newest = compilers.newest_gcc(file)
    return next((number for number, (first, _) in _GOMP.items() if newest >= first), 1)


def _of_llvm(code: OffloadCode, used: Runtime) -> list[Cause]:
    name, own = code.file.path.name, major_in(used.library.file.soname)
    if not own:
        return []
    library, possible = f"{used.library.file.path}, of LLVM {own}", _possible_clangs(code.file)
    if used.plugin and (other := major_in(used.plugin.file.soname)) not in (0, own):
        plugin = f"{used.plugin.file.path}, of LLVM {other}"
        return [cause("PLUGIN_OF_OTHER_RELEASE", library, plugin)]
    # Another Clang may have signed a part that has no region, and stripping may leave no signature.
    signed = sorted({release[0] for each in code.file.producers if (release := release_in(each))})
    signed = [major for major in signed if major in possible] or signed
    if own == max(signed) if signed else own in possible:
        return []
    is_older = own < min(signed or possible)
    unsigned = "a later Clang" if is_older else "an earlier Clang"
    compiler = f"Clang {' and '.join(map(str, signed))}" if signed else unsigned
    return [cause("RUNTIME_TOO_OLD" if is_older else "RUNTIME_UNPROVEN", name, compiler, library)]


def _possible_clangs(file: Elf) -> range:
    """The major releases that write regions in this file's form."""
    if file.named("llvm_offload_entries"):
        return range(_NEW_ENTRIES, 100)
    first = _KERNEL_ENVIRONMENT if file.holds(b"_kernel_environment\0") else 1
    return range(first, _NEW_ENTRIES if file.named("omp_offloading_entries") else 100)


def _missing_calls(closure: Closure, code: OffloadCode, used: Runtime) -> list[Cause]:
    """Tells an old runtime by its functions, since libomp's name has no release in it."""
    host = closure.named("libomp.") or closure.named("libiomp")
    asked = code.file.imports
    calls = [name for name, is_weak in asked.items() if _LLVM_CALL.match(name) and not is_weak]
    if _NOWAIT in asked:  # libomptarget then calls these, though it declares them weak.
        calls += [name for name in used.library.file.imports if name.startswith("__kmpc_")]
    files = [each.file for each in (closure.program, *closure.libraries.values())]
    for name in calls:
        is_offload = name.startswith(("__tgt_", "omp_target_", "llvm_omp_target_"))
        owner = used.library if is_offload else host
        # A second libomptarget would not know the images that the first has registered.
        sources = [used.library.file] if name.startswith("__tgt_") else files
        if owner and not any(file.defines(name) for file in sources):
            library = f"{owner.file.path}, which lacks {name}"
            return [cause("RUNTIME_TOO_OLD", code.file.path.name, "a later Clang", library)]
    return []
