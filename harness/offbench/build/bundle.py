"""`make bundle`: one .tar.xz for a node with no compiler and no network.

xz streams can be joined end to end, and so can tar members. So each large, unchanging part is
compressed once and kept, and a later bundle compresses only the programs and the harness.
"""

import hashlib
import lzma
import tarfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from offbench import project
from offbench.build import contents, make, portability
from offbench.build.built import Build, programs_of, settings_of
from offbench.build.contents import Link, Tree
from offbench.toolchains import store

FOLDER = "offbench-bundle"
_MIB = 1 << 20
_SIZE_LIMIT = 55 * _MIB
_PURE_LIBRARIES = ("charset-normalizer", "jinja2", "junitparser", "pyelftools", "rich", "tomli")
_END_OF_TAR = bytes(2 * tarfile.BLOCKSIZE)
# The first filter makes x86 code compress better, and does no harm to other data.
_FILTERS = [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 6}]


def write(made: Sequence[Build], *, with_mpi: bool) -> Path:
    libraries = _libraries(made, openblas=True)
    streams = _streams(made, libraries, with_mpi)
    if sum(map(len, streams)) >= _SIZE_LIMIT:
        store.say(f"leaving OpenBLAS out, as the bundle passes {_SIZE_LIMIT // _MIB} MiB with it")
        libraries = _libraries(made, openblas=False)
        streams = _streams(made, libraries, with_mpi)
    archive = project.ROOT / "dist" / f"{FOLDER}.tar.xz"
    _write_whole(archive, b"".join(streams))
    names = ", ".join(build.config for build in made)
    print(f"{archive}: {archive.stat().st_size / _MIB:.1f} MiB, with {names}")
    for build in made:
        files = [*programs_of(build), *libraries[build.config].values()]
        print(
            "  {} needs glibc {} or later, for {}".format(
                build.config, *portability.glibc_needed(files)
            )
        )
    print(f"On the node: tar xf {archive.name} && cd {FOLDER} && ./offbench run")
    return archive


def _libraries(made: Sequence[Build], *, openblas: bool) -> contents.Libraries:
    own = {build.config: contents.libraries_of(build, openblas=openblas) for build in made}
    return {config: portability.for_older_nodes(found) for config, found in own.items()}


def _relinked(build: Build) -> Tree:
    glibc = settings_of(build.folder).get("glibc", "")
    return {
        str(program.relative_to(project.ROOT)): portability.with_nodes_glibc(program, glibc)
        for program in programs_of(build)
        if glibc
    }


def _streams(made: Sequence[Build], libraries: contents.Libraries, with_mpi: bool) -> list[bytes]:
    lasting: list[Tree] = [
        *({name: file} for name, file in contents.runtime(libraries).items()),
        contents.python_libraries(_PURE_LIBRARIES, pure=True),
        contents.fetched_mpi(made) if with_mpi else {},
    ]
    changing = contents.harness() | contents.programs(made, libraries)
    for build in made:
        changing |= _relinked(build)
    changing["Makefile"] = project.ROOT / "mk" / "run.mk"
    with store.tool_lock("bundle"), ThreadPoolExecutor(make.jobs()) as pool:
        if not all(_kept_as(part).exists() for part in lasting):
            store.say("compressing the runtime libraries; later bundles reuse them")
        last = pool.submit(_compress, _tar(changing) + _END_OF_TAR)
        return [*pool.map(_kept_stream, lasting), last.result()]


def _kept_as(part: Tree) -> Path:
    facts = [
        (name, source, source.stat().st_mtime_ns if isinstance(source, Path) else 0)
        for name, source in sorted(part.items())
    ]
    return project.tools_folder() / "xz" / hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _kept_stream(part: Tree) -> bytes:
    path = _kept_as(part)
    if not path.exists():
        _write_whole(path, _compress(_tar(part)))
    return path.read_bytes()


def _compress(data: bytes) -> bytes:
    return lzma.compress(data, filters=_FILTERS)


def _tar(tree: Tree) -> bytes:
    """Tar members with no end marker."""
    blocks = []
    for name, source in sorted(tree.items()):
        header, data = tarfile.TarInfo(f"{FOLDER}/{name}"), b""
        # A little in the past, because tar warns of times ahead of the other node's clock.
        header.mtime = int(time.time()) - 3600
        if isinstance(source, Link):
            header.type, header.linkname = tarfile.SYMTYPE, source.target
        else:
            data = source if isinstance(source, bytes) else source.read_bytes()
            header.size, header.mode = len(data), contents.mode(source)
        blocks += [header.tobuf(), data, bytes(-len(data) % tarfile.BLOCKSIZE)]
    return b"".join(blocks)


def _write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.unfinished")
    unfinished.write_bytes(data)
    unfinished.replace(path)
