"""The compilers that set-up can fetch, each at a pinned version."""

import dataclasses
import functools
import platform
from collections.abc import Callable
from pathlib import Path

from offbench.toolchains import apt, conda, libraries, newer_debian, python, store
from offbench.toolchains.toolchain import Toolchain

USUAL_CLANG = "clang-19"  # The one that is fetched unasked. `make test-compilers` gets the rest.

LLVM_LIBRARY = "libLLVM.so.19.1"

_GCC_PARTS = ("libgomp-plugin-nvptx1", "nvptx-tools")


def _clang_packages(major: int, pin: str = "") -> list[str]:
    runtime = [f"liboffload-{major}-dev"] if major > 19 else []
    tools = [f"clang-tools-{major}", f"lld-{major}", f"libomp-{major}-dev"]
    return [f"clang-{major}{pin}", *tools, *runtime]


def _bookworm_clang(major: int, packages: list[str], *parts: str) -> Toolchain:
    # These must lie beside the compiler, even where the system has its own copies.
    parts += (f"libclang-common-{major}-dev", "libomp5-19", f"llvm-{major}-linker-tools")
    title, rpms = f"Clang {major} and its runtime", ["clang", "lld", "libomp-devel"]
    root = apt.unpacked(f"clang-{major}", title, packages, parts, rpms=rpms)
    llvm = root / "usr" / "lib" / f"llvm-{major}"
    return Toolchain(
        compiler=str(llvm / "bin" / "clang"),
        program_folders=[str(llvm / "bin")],
        library_folders=[str(folder) for folder in [llvm / "lib", *apt.library_folders(root)]],
    )


def _from_newer_debian(root: Path, compiler: Path) -> Toolchain:
    glibc = newer_debian.glibc(root)
    return Toolchain(
        compiler=str(compiler),
        link_flags=[
            "-Wl,--allow-shlib-undefined",
            f"-Wl,--dynamic-linker={newer_debian.loader(glibc)}",
            f"-Wl,-rpath,{glibc}",
        ],
        program_folders=[str(compiler.parent)],
        runtime_folders=[str(folder) for folder in newer_debian.library_folders(root)],
        glibc=str(glibc),
    )


def _clang_21() -> Toolchain:
    packages = _clang_packages(21, "=1:21.1.8-*")
    root = newer_debian.unpacked("clang-21", "Clang 21", "sid", packages)
    return _from_newer_debian(root, root / "usr" / "lib" / "llvm-21" / "bin" / "clang")


def _newer_gcc(version: str, release: str) -> Toolchain:
    name = f"gcc-{version.partition('.')[0]}"
    packages = [f"{name}={version}-*", f"{name}-offload-nvptx", *_GCC_PARTS]
    root = newer_debian.unpacked(name, f"GCC {version}", release, packages)
    return _from_newer_debian(root, root / "usr" / "bin" / name)


def _icx() -> Toolchain:
    advice = "load Intel's oneAPI module"
    specs = ["dpcpp_impl_linux-64=2025.3.2"]
    prefix = conda.environment(
        "icx", "icx 2025.3.2 (about 640 MB)", specs, advice, store.is_unmoved
    )
    # conda-forge leaves out the OpenMP runtime, which Intel publishes as a wheel.
    with store.tool_lock("icx"):
        if not (prefix / ".has-openmp").exists():
            store.require_fetching(advice)
            python.install_under(prefix, "intel-openmp==2025.3.2")
            (prefix / ".has-openmp").touch()
    return Toolchain(
        compiler=str(prefix / "bin" / "icx"),
        link_flags=[f"-Wl,-rpath,{prefix / 'lib'}"],
        runtime_folders=[str(prefix / "lib")],
    )


def _aarch64_gcc() -> Toolchain:
    packages = ["gcc-12-aarch64-linux-gnu=12.2.0-*", "libc6-dev-arm64-cross", "qemu-user-static"]
    parts = ["binutils-aarch64-linux-gnu", "libc6-arm64-cross", "libgomp1-arm64-cross"]

    def fill(root: Path) -> None:
        apt.unpack(root, "GCC 12 for aarch64", [*packages, *parts])
        script = root / "usr" / "aarch64-linux-gnu" / "lib" / "libc.so"  # It has absolute paths.
        script.write_text(script.read_text().replace("/usr/aarch64-linux-gnu/lib/", ""))

    root = store.fetched("aarch64-linux-gnu-gcc", "apt install gcc-aarch64-linux-gnu", fill)
    return Toolchain(
        compiler=str(root / "usr" / "bin" / "aarch64-linux-gnu-gcc-12"),
        program_folders=[str(root / "usr" / "bin")],
        library_folders=[str(folder) for folder in apt.library_folders(root)],
    )


# By the name that CC takes, which is also that of its folder among the tools.
COMPILERS: dict[str, Callable[[], Toolchain]] = {
    USUAL_CLANG: lambda: _bookworm_clang(19, _clang_packages(19)),
    "clang-21": _clang_21,
    "clang-22": lambda: _bookworm_clang(22, _clang_packages(22, "=1:22.1.8-*"), "llvm-22"),
    "gcc-14": functools.partial(_newer_gcc, "14.2.0", "trixie"),
    "gcc-16": functools.partial(_newer_gcc, "16.2.0", "sid"),
    "icx": _icx,
    "aarch64-linux-gnu-gcc": _aarch64_gcc,
}


def named(command: str) -> Toolchain | None:
    """The one that has this name or holds this file, if it is there or is the usual Clang."""
    name = command if command in COMPILERS else store.tool_holding(Path(command))
    if name in COMPILERS and (store.present(name) or name == USUAL_CLANG):
        return COMPILERS[name]()
    return None


def with_nvptx(gcc: Toolchain, major: int) -> Toolchain:
    """One of the distribution's GCCs, with the offload compiler that goes with it."""
    package, title = f"gcc-{major}-offload-nvptx", f"GCC {major}'s NVPTX compiler"
    rpms = [f"gcc-toolset-{major}-offload-nvptx"]
    root = apt.unpacked(package, title, [package], _GCC_PARTS, rpms=rpms)
    # From GCC 13, the programs are in libexec and only the libraries in lib.
    folders = [*sorted(root.glob(f"usr/lib*/gcc/*/{major}")), root / "usr" / "bin"]
    return dataclasses.replace(
        gcc,
        flags=[f"-B{folder}/" for folder in folders],
        program_folders=[str(root / "usr" / "bin")],
        library_folders=[str(folder) for folder in apt.library_folders(root)],
    )


def with_amd_libraries(clang: Toolchain) -> Toolchain:
    """For a Clang that has no ROCm beside it."""
    title, advice = "ROCm's device libraries (1 MB)", "load a ROCm module"
    prefix = conda.environment("rocm-device-libs", title, ["rocm-device-libs=6.4.3"], advice)
    flag = f"--rocm-device-lib-path={prefix / 'lib' / 'amdgcn' / 'bitcode'}"
    return dataclasses.replace(clang, flags=[*clang.flags, flag])


@functools.cache
def older_llvm() -> dict[str, Path]:
    """conda-forge's `LLVM_LIBRARY`, which runs on an older glibc, with the libraries it needs."""
    title, advice = "LLVM 19's library for older nodes (about 60 MB)", "it is optional"
    specs = ["libllvm19=19.1.7"]
    if platform.machine() == "x86_64":  # This build does without ICU, 8 MB of a bundle.
        specs.append("libxml2-16=2.15.4=hbdfff7e_1")
    try:
        folder = conda.environment("libllvm-19", title, specs, advice) / "lib"
    except store.UnavailableError as error:
        store.say(f"the bundle takes this machine's {LLVM_LIBRARY}. {error}")
        return {}
    names = [*libraries.with_closure(LLVM_LIBRARY, [folder]), "libstdc++.so.6", "libgcc_s.so.1"]
    return {name: (folder / name).resolve() for name in names}
