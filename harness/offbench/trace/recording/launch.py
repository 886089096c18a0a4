"""Runs the user's command with the library in it, and otherwise as if nothing stood between."""

import ctypes
import functools
import os
import re
import resource
import shutil
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from offbench.build import tracer
from offbench.errors import OffbenchError, UsageError
from offbench.toolchains import cuda

INJECTION = "CUDA_INJECTION64_PATH"
SETTING = "OFFBENCH_TUNE_"  # the start of the variables that tools/trace/tune/settings.c reads
_PASSED_ON = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
_PASSED_ON |= {signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGXCPU}
_FROM_TERMINAL = 0x80  # SI_KERNEL. A terminal signals the program as well as this process.


def program_of(words: Sequence[str]) -> Path:
    if not words:
        raise UsageError("give the command to run, such as ./app.")
    if re.match(r"\w+=", words[0]):
        raise UsageError(f"no shell reads the command. For a variable, write `env {words[0]} ...`.")
    if found := shutil.which(words[0]):
        return Path(found)
    if Path(words[0]).is_file() and "/" not in words[0]:
        raise UsageError(
            f"{words[0]} is not on PATH. For the one in this folder, write ./{words[0]}."
        )
    raise UsageError(
        f"{words[0]} {'is no program' if Path(words[0]).exists() else 'is not found'}."
    )


def require_outputs(program: Path, files: Mapping[str, Path | None]) -> None:
    """Those that these options name, before the run, which may be long."""
    outputs = [path for path in files.values() if path]
    if len({path.resolve() for path in [*outputs, program]}) <= len(outputs):
        raise UsageError(f"{', '.join(files)} and the program must be different files.")
    for path in outputs:
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise UsageError(f"{path} can't be written. Name a file in a folder that exists.")


@functools.cache
def _library(name: str = tracer.NAME) -> Path:
    return tracer.library(name)


def place_in_job() -> tuple[int, int]:
    """This process's rank and the number of ranks, as the library reads them. 0 where unknown."""
    try:
        library = ctypes.CDLL(str(_library()))
    except OSError as error:
        raise OffbenchError(f"the trace's library does not load here: {error}") from error
    return library.offbench_trace_rank(), library.offbench_trace_ranks()


def preloading(folder: Path) -> dict[str, str]:
    """What loads the library, unless that is done. `folder` may get a link to it."""
    others = os.environ.get("LD_PRELOAD", "")
    if tracer.NAME in others:
        return {}
    return {
        "LD_PRELOAD": f"{_with_plain_path(_library(), folder)} {others}".strip(),
        "ASAN_OPTIONS": f"verify_asan_link_order=0:{os.environ.get('ASAN_OPTIONS', '')}",
    }


def preloading_heap(folder: Path) -> str:
    """LD_PRELOAD for the runs of a check."""
    others = preloading(folder).get("LD_PRELOAD") or os.environ["LD_PRELOAD"]
    return f"{_with_plain_path(_library(tracer.HEAP), folder)} {others}"


def environment(folder: Path, *, events: bool, hashing: bool) -> dict[str, str]:
    library = _with_plain_path(_library(), folder)
    env = {name: value for name, value in os.environ.items() if "OFFBENCH_TRACE_" not in name}
    env |= preloading(folder) | {"OFFBENCH_TRACE_FOLDER": str(folder)}
    env |= {"OFFBENCH_TRACE_EVENTS": "1"} if events else {}
    env |= {} if hashing else {"OFFBENCH_TRACE_NO_HASH": "1"}
    if not is_profiled():
        env[INJECTION] = str(library)
        if "OFFBENCH_CUPTI" not in env and (cupti := cuda.cupti()):
            env["OFFBENCH_TRACE_CUPTI"] = str(cupti)
    return env


def is_profiled() -> bool:
    """Whether another profiler has the driver's one hook."""
    return Path(os.environ.get(INJECTION) or tracer.NAME).name != tracer.NAME


def _with_plain_path(library: Path, folder: Path) -> Path:
    """LD_PRELOAD splits at spaces and colons, and has no way to quote them."""
    for path in library, folder / library.name:
        if not re.search(r"[\s:]", str(path)):
            if not path.exists():
                path.symlink_to(library)
            return path
    raise UsageError(f"{library} can't be preloaded. Give a --folder with no space or colon.")


def run(words: Sequence[str], env: dict[str, str]) -> int:
    """Its exit code, or minus the signal that ended it. Only Ctrl-C can stop what follows."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    awaited = {*_PASSED_ON, signal.SIGCHLD}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        child = os.posix_spawnp(
            words[0], list(words), env, setsigmask=before, setsigdef=ignored_by_python
        )
    except OSError as error:
        raise UsageError(f"{words[0]} can't be run: {error.strerror}.") from error
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        came = signal.sigwaitinfo(awaited)
        is_hangup = came.si_signo == signal.SIGHUP  # That goes only to a session's leader.
        if came.si_signo in _PASSED_ON and (came.si_code != _FROM_TERMINAL or is_hangup):
            os.kill(child, came.si_signo)
    signal.sigtimedwait([signal.SIGINT], 0)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    return os.waitstatus_to_exitcode(ended[1])


def end_by(number: int) -> int:
    """Dies of the program's signal, so that a shell or a launcher sees the same. Leaves no core."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    os.kill(os.getpid(), number)
    return 128 + number
