"""The offload runtime that a program would load: its version, its CUDA plugin and its libcuda."""

import re
from dataclasses import dataclass

from offbench.binaries.images import Release, runtime_release
from offbench.binaries.loader import Closure, Loaded
from offbench.doctor import causes
from offbench.doctor.causes import Cause

LIBRARY = {"llvm": "libomptarget.so", "gcc": "libgomp"}

_SONAMES = {"llvm": re.compile(r"lib(omp|iomp5|omptarget)\."), "gcc": re.compile(r"libgomp[.-]")}


@dataclass(frozen=True)
class Runtime:
    """`plugin` is the file that holds the CUDA plugin; without one, `fault` says why."""

    library: Loaded
    plugin: Loaded | None
    fault: Cause | None = None
    llvm: Release = ()

    def refuses_unified_memory(self) -> bool:
        """True of libgomp's plugin before GCC 15, the release that added GOMP_OFFLOAD_get_uid."""
        names = self.plugin.file.names if self.plugin else b""
        return b"GOMP_OFFLOAD_version" in names and b"GOMP_OFFLOAD_get_uid" not in names

    def libcuda(self) -> str:
        """The driver library that the plugin would get: its path, or else the name it asks for."""
        if not self.plugin:
            return "libcuda.so.1"
        name = "libcuda.so" if self.plugin.file.holds(b"libcuda.so\0") else "libcuda.so.1"
        found = self.plugin.find(name)
        return str(found.file.path.absolute()) if found else name


def find(closure: Closure, family: str) -> Runtime | None:
    library = closure.named(LIBRARY[family])
    if not library:
        return None
    return _llvm(library, closure) if family == "llvm" else _gcc(library)


def others(closure: Closure, family: str) -> tuple[list[Loaded], list[Loaded]]:
    """Other OpenMP runtimes: those that answer calls in place of this family's, and the rest."""
    runtimes = [each for each in closure.libraries.values() if _family_of(each)]
    own = [at for at, each in enumerate(runtimes) if _family_of(each) == family]
    rest = [(at, each) for at, each in enumerate(runtimes) if at not in own]
    last = max(own, default=-1)
    return [each for at, each in rest if at < last], [each for at, each in rest if at > last]


def _family_of(library: Loaded) -> str:
    return next((name for name, start in _SONAMES.items() if start.match(library.file.soname)), "")


def _gcc(library: Loaded) -> Runtime:
    path = library.file.path
    # Every libgomp names NVPTX. Only one that loads plugins looks their functions up.
    if not library.file.holds(b"GOMP_OFFLOAD_version"):
        return Runtime(library, None, causes.cause("GOMP_WITHOUT_PLUGINS", path))
    plugin = library.find("libgomp-plugin-nvptx.so.1")
    return Runtime(library, plugin, None if plugin else causes.cause("GOMP_PLUGIN_MISSING", path))


def _llvm(library: Loaded, closure: Closure) -> Runtime:
    """Plugins are built in from LLVM 19 on, and were libraries of their own before."""
    path = library.file.path
    release = runtime_release(" ".join(closure.program.file.producers), library.file.soname)
    if library.file.holds(b"cuInit\0"):
        return Runtime(library, library, None, release)
    if not library.file.holds(b"libomptarget.rtl."):
        option = "-DLIBOMPTARGET_PLUGINS_TO_BUILD=cuda"
        return Runtime(library, None, causes.cause("RUNTIME_WITHOUT_CUDA", path, option), release)
    plugin = library.find("libomptarget.rtl.cuda.so")
    fault = causes.cause("LLVM_PLUGIN_MISSING", path, release[0] if release else "N")
    return Runtime(library, plugin, None if plugin else fault, release)
