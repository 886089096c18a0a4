"""Chooses a config's toolchain: the first that passes a probe, this machine's own before ours."""

import dataclasses
import hashlib
import json
import os
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from offbench import project
from offbench.binaries import images
from offbench.toolchains import caller, cuda, fetchable, fragments, identity, libraries, store
from offbench.toolchains.fragments import Fragment
from offbench.toolchains.recognition import Compiler, recognise
from offbench.toolchains.toolchain import Toolchain


class _CompilerError(store.UnavailableError):
    """The compiler itself is unfit, whichever tools it is given."""


def locate(command: str) -> Toolchain | None:
    """The compiler of that name or path. One on PATH comes before one that set-up fetched."""
    if path := caller.real_compiler(os.path.expanduser(command)):
        return fetchable.named(path) or Toolchain(os.path.abspath(path))
    return fetchable.named(command)


def choose(fragment: Fragment, arch: str, cc: str = "", *, linking: bool = True) -> Toolchain:
    """Probes only when something that could change the choice has. `cc` names the compiler."""
    if cc:
        fetched = "" if fragment.fetched == "clang" else fragment.fetched
        fragment = dataclasses.replace(fragment, compilers=(cc,), fetched=fetched)
    if not linking:
        return _search(fragment, arch, "probe-object")
    memory = project.notes_folder() / "chosen" / f"{fragment.name}-{_fingerprint(fragment, arch)}"
    if not (chosen := _recall(memory)):
        with store.tool_lock(memory.name):
            if not (chosen := _recall(memory)):
                chosen = _search(fragment, arch, "probe")
                store.say(f"{fragment.name} uses {chosen}")
                memory.parent.mkdir(exist_ok=True)
                memory.write_text(json.dumps(dataclasses.asdict(chosen), indent=1))
    return chosen


def _fingerprint(fragment: Fragment, arch: str) -> str:
    tools = [*map(Path, fragments.installed_compilers(fragment)), *cuda.installed_toolkits()]
    rules = [fragments.path(fragment.name), project.workspace() / "mk" / "toolchain.mk"]
    facts = [
        arch,
        repr(fragment),
        str(project.tools_folder()),
        *(f"{tool} {tool.stat().st_mtime}" for tool in tools),
        *(file.read_text() for file in [*rules, Path(__file__), Path(fetchable.__file__)]),
    ]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:12]


def _recall(memory: Path) -> Toolchain | None:
    try:
        chosen = Toolchain(**json.loads(memory.read_text()))
    except (OSError, ValueError):
        return None
    paths = [chosen.compiler, *chosen.program_folders, *chosen.runtime.values()]
    unchanged = all(map(os.path.exists, paths)) and identity.of(chosen) == chosen.identity
    return chosen if unchanged else None


def _search(fragment: Fragment, arch: str, goal: str) -> Toolchain:
    reasons: list[str] = []
    try:
        for compiler in _compilers(fragment):
            for candidate in _equipped(fragment, compiler, reasons):
                try:
                    return _probe(fragment, candidate, arch, goal)
                except store.UnavailableError as error:
                    reasons.append(f"{candidate}: {error}")
                    if isinstance(error, _CompilerError):
                        break
    except store.UnavailableError as error:
        reasons.append(str(error))
    wanted = " or ".join(fragment.compilers) or "its compiler"
    raise store.UnavailableError("\n".join(reasons) or f"{wanted} is not on PATH")


def _compilers(fragment: Fragment) -> Iterator[Toolchain]:
    """Lazily, so that nothing is fetched while something here may still do."""
    commands = fragments.installed_compilers(fragment) or fragment.compilers[:1]
    found = list(filter(None, map(locate, commands)))
    yield from found
    if fragment.fetched == "clang":
        yield fetchable.COMPILERS[fetchable.USUAL_CLANG]()
    for gcc in found if fragment.fetched == "gcc-nvptx" else ():
        if not (gcc.program_folders or _age_problem(fragment, compiler := recognise(gcc))):
            yield fetchable.with_nvptx(gcc, compiler.major)
            break


def _equipped(fragment: Fragment, compiler: Toolchain, reasons: list[str]) -> Iterator[Toolchain]:
    """With each set of a GPU vendor's tools that may help, given the latest of the `reasons`."""
    if not fragment.needs_cuda:
        yield compiler
    # GCC has the ptxas on PATH check its code, and CUDA 13's refuses whatever is before sm_75.
    if fragment.needs_cuda or "ptxas" in reasons[-1].removeprefix(str(compiler)):
        for toolkit in cuda.toolkits():
            yield dataclasses.replace(
                compiler,
                flags=compiler.flags + [f"--cuda-path={toolkit}"] * fragment.needs_cuda,
                program_folders=[str(toolkit / "bin"), *compiler.program_folders],
            )
    elif "ROCm device library" in reasons[-1]:
        yield fetchable.with_amd_libraries(compiler)


def _age_problem(fragment: Fragment, compiler: Compiler) -> str:
    if compiler.maker != "gcc" or not 0 < compiler.major < fragment.oldest_gcc:
        return ""
    return (
        f"GCC {compiler.version} is too old: {fragment.name} needs GCC {fragment.oldest_gcc} or "
        "later. Load a newer one's module or, on RHEL, dnf install gcc-toolset-14 and enable it"
    )


def _probe(fragment: Fragment, candidate: Toolchain, arch: str, goal: str) -> Toolchain:
    """Builds mk/probe.c, and returns the candidate with its version and runtime libraries."""
    env, compiler = {**candidate.environment(), "WERROR": ""}, recognise(candidate)
    if problem := _age_problem(fragment, compiler):
        raise _CompilerError(problem)
    found = dataclasses.replace(candidate, version=compiler.line, is_cross=compiler.is_cross)
    with tempfile.TemporaryDirectory() as scratch:
        variables = {"CONFIG": fragment.name, "ARCH": arch, "BUILD": shlex.quote(scratch)}
        make = fragments.make_command("toolchain.mk", variables | candidate.variables())
        try:
            store.output_of([*make, "check-compiler"], env)
        except store.UnavailableError as error:
            raise _CompilerError(str(error)) from error
        store.output_of([*make, goal], env)
        probe = Path(scratch, "probe")
        if fragment.needs_cuda and probe.exists():
            cuda.check_images(probe.read_bytes(), images.release_in(compiler.line))
        if probe.exists() and not compiler.is_cross:
            found = dataclasses.replace(found, runtime=_runtime(fragment, candidate, probe))
    return dataclasses.replace(found, identity=identity.of(found))


def _runtime(fragment: Fragment, toolchain: Toolchain, probe: Path) -> dict[str, str]:
    known = [*toolchain.library_folders, *toolchain.runtime_folders]
    own = [*_own_library_folders(toolchain.compiler), *identity.linked_folders(toolchain)]
    runtime = libraries.closure(probe, known + own, toolchain.glibc)
    folders = [*known, *map(os.path.dirname, runtime.values())]
    for name in fragment.dlopened:
        runtime |= libraries.with_closure(name, folders, toolchain.glibc)
    # Those on the run path stay where they are, since they look for their plugins beside them.
    on_path = {flag.removeprefix("-Wl,-rpath,") for flag in toolchain.link_flags}
    return {name: path for name, path in runtime.items() if os.path.dirname(path) not in on_path}


def _own_library_folders(compiler: str) -> list[str]:
    """Where a compiler outside /usr/bin keeps the runtime that it links."""
    prefix = Path(compiler).resolve().parent.parent
    folders = [*prefix.glob("lib/*-linux-gnu"), prefix / "lib64", prefix / "lib"]
    return [] if prefix == Path("/usr") else [str(folder) for folder in folders]
