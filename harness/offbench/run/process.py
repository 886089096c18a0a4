"""Running one process under a time limit, and leaving nothing of it behind."""

import contextlib
import ctypes
import os
import re
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

POLL_SECONDS = 0.2
GRACE_SECONDS = 2  # for a launcher to end its ranks on other nodes
QUERY_SECONDS = 60
KEPT_BYTES = 1 << 16
OWN_EXIT_CODES = (2, 3)  # a runtime that gives up exits with 1, as a program may
PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)

Child = subprocess.Popen[bytes]


def _interrupt(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


def interrupt_on_signals() -> None:
    """Makes a scheduler's or a lost terminal's signal act as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)


def exit_code_of(stop: KeyboardInterrupt) -> int:
    return 128 + int(stop.args[0] if stop.args else signal.SIGINT)


def _end_with_parent() -> None:
    """Keeps a case from holding the GPU after the harness was killed outright."""
    _LIBC.prctl(PR_SET_PDEATHSIG, int(signal.SIGTERM))


def _kill_session(session: int) -> None:
    """Open MPI gives each rank a process group of its own, but leaves it in the session."""
    for entry in Path("/proc").iterdir():
        with contextlib.suppress(OSError):
            if entry.name.isdecimal() and os.getsid(int(entry.name)) == session:
                os.kill(int(entry.name), signal.SIGKILL)


def _wait(child: Child, seconds: float) -> int | None:
    """Never for long: a process that is stuck in the driver can't be reaped."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode


def _stop(child: Child) -> None:
    try:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGTERM)
            _wait(child, GRACE_SECONDS)
    finally:
        _kill_session(child.pid)
    _wait(child, GRACE_SECONDS)


def timed(words: Sequence[str], limit: float | None, **options: Any) -> tuple[int | None, float]:
    """A command's `code`, as `Process` has it, and its seconds. The options are Popen's.

    A wait with a time limit would poll, and so round the time up.
    """
    child = subprocess.Popen(
        words,
        start_new_session=True,
        preexec_fn=_end_with_parent,  # noqa: PLW1509 - the thread below has ended by the next call
        **options,
    )
    start, ends = time.monotonic(), []

    def wait() -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        ends.append(time.monotonic())

    waiter = threading.Thread(target=wait, daemon=True)
    try:
        waiter.start()
        waiter.join(limit)
        return (child.wait(), ends[0] - start) if ends else (None, time.monotonic() - start)
    finally:
        _stop(child)
        waiter.join(GRACE_SECONDS)


def _chunks(child: Child, deadline: float, tick: Callable[[], None]) -> Iterator[tuple[Any, bytes]]:
    """What arrives on each of its two pipes. `tick` is called now and then."""
    assert child.stdout and child.stderr
    with child.stdout, child.stderr, selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ)
        selector.register(child.stderr, selectors.EVENT_READ)
        while selector.get_map() and time.monotonic() < deadline:
            exited = child.poll() is not None
            ready = selector.select(POLL_SECONDS)
            if exited and not ready:
                break  # something that it started still holds the pipes
            for key, _ in ready:
                if data := os.read(key.fd, KEPT_BYTES):
                    yield key.fileobj, data
                else:
                    selector.unregister(key.fileobj)
            tick()


@dataclass
class Process:
    """A command, with `env` added to our own. Reading its output runs it, and fills in the rest."""

    words: Sequence[str]
    env: Mapping[str, str]
    seconds: float = QUERY_SECONDS
    code: int | None = None  # negative for a signal, and None when time ran out
    messages: str = ""  # the end of standard error

    def output(self) -> str:
        return "".join(self.lines(lambda: None))

    def lines(self, tick: Callable[[], None]) -> Generator[str, None, None]:
        """Each whole line of standard output, as it arrives. Closing this stops the process."""
        try:
            child = subprocess.Popen(
                self.words,
                env={**os.environ, **self.env},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=_end_with_parent,  # noqa: PLW1509 - a run starts no threads
            )
        except OSError as error:
            self.code, self.messages = 127, f"{self.words[0]}: {error.strerror}"
            return
        deadline, pending, messages = time.monotonic() + self.seconds, b"", b""
        try:
            for pipe, data in _chunks(child, deadline, tick):
                if pipe is child.stderr:
                    messages = (messages + data)[-KEPT_BYTES:]
                else:
                    *lines, pending = (pending[-KEPT_BYTES:] + data).split(b"\n")
                    yield from (line.decode(errors="replace") + "\n" for line in lines)
            self.messages = messages.decode(errors="replace")
            self.code = _wait(child, deadline - time.monotonic())
        finally:
            _stop(child)

    @property
    def ending(self) -> str:
        """How it ended and its last words, on one line."""
        if self.code is None:
            how = "no answer in time"
        elif self.code < 0:
            how = f"killed by signal {-self.code} ({signal.strsignal(-self.code)})"
        else:
            how = f"exit code {self.code}"
        return f"{how}: {self.cause}" if self.cause else how

    @property
    def cause(self) -> str:
        """A program ends on its reason, which a launcher buries. A runtime starts with its own."""
        lines = [line.strip() for line in self.messages.splitlines() if line.strip(" -\t")]
        own = [
            line
            for line in lines
            if self.code in OWN_EXIT_CODES and re.match("(?!srun|slurmstepd)[a-z-]+: ", line)
        ]
        errors = [line for line in lines if re.search(r"error|\bsignal\b", line, re.IGNORECASE)]
        return " ".join(own[-1:] or errors[:1] or lines[-3:])[:400]
