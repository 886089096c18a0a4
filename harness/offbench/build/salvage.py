"""Makes a kernel that fails to compile or link cost only its own variants. make calls this.

    salvage compile SOURCE TRIED -- COMMAND...    a failure leaves an empty output and OUTPUT.failed
    salvage link C_COMPILER KERNELS TRIED -- COMMAND...

TRIED are those that a sound compiler may lack. Their errors are marked, and not printed in full.

The link puts a stand-in for each function of a kernel object that failed, there or before. When it
is called, the driver ends the case as `build-failed`: see common/driver/launch.h.
"""

import functools
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from offbench.build.diagnostics import errors
from offbench.results.row import UNSUPPORTED

_TYPED = re.compile(r"\.(f32|f64)\.o$")
_LONGEST_ERROR = 300


class Loss(NamedTuple):
    """A kernel object that the program must do without."""

    file: str
    source: str
    error: str

    @property
    def real_type(self) -> str:
        return next(iter(_TYPED.findall(self.file)), "")

    def __str__(self) -> str:
        return f"{self.source}{self.real_type and f' ({self.real_type})'}: {self.error}"


def announce(config: str, programs: Iterable[Path]) -> None:
    """Says which kernels these programs should have but lack, even if they were linked earlier."""
    for program in programs:
        record = program.with_name("obj") / f"{program.name}.losses"
        for loss in json.loads(record.read_text()) if record.exists() else ():
            if not (lost := Loss(*loss)).error.startswith(UNSUPPORTED):
                print(f"setup: {config}'s {program.name} is built without {lost}", file=sys.stderr)


def _run(command: Sequence[str], *, quiet: bool = False) -> str:
    """The first error, or nothing if the command succeeded."""
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )
    if not quiet:
        sys.stderr.write(done.stdout)
    how = "exited with" if done.returncode > 0 else "died of signal"
    ending = f"{Path(command[0]).name} {how} {abs(done.returncode)}"
    first = next(errors(done.stdout.splitlines()), ending)
    # Temporary names would make the same failure look new each time.
    first = re.sub(r"\S*/(cc\w{6}|[\w.-]+-[0-9a-f]{6})(?=\.)", "(temporary)", first)
    first = re.sub(r"^/\S*/(?=[\w-]+: )", "", first)  # and so would the folder of a tool
    return first[:_LONGEST_ERROR] if done.returncode else ""


def _earlier_loss(file: str) -> Loss | None:
    mark = Path(f"{file}.failed")
    return Loss(*json.loads(mark.read_text())) if mark.exists() else None


def _compile(source: str, tried: str, command: Sequence[str]) -> int:
    """Compiles a kernel, or links a library of kernels, which fails if any of them did."""
    output = Path(command[-1])
    draft, mark = Path(f"{output}.new"), Path(f"{output}.failed")
    objects = [word for word in command if word.endswith(".o") and word != str(output)]
    inherited = next(filter(None, map(_earlier_loss, objects)), None)
    error = inherited.error if inherited else _run([*command[:-1], str(draft)], quiet=bool(tried))
    error = f"{UNSUPPORTED} {error}" if error and tried and not inherited else error
    loss = Loss(str(output), inherited.source if inherited else source, error)
    if not error:
        draft.replace(output)
        mark.unlink(missing_ok=True)
    elif not (output.exists() and loss == _earlier_loss(str(output))):  # or it would link again
        mark.write_text(json.dumps(loss))
        output.write_bytes(b"")
    return 0


@functools.cache
def _symbols(kinds: str, *files: str) -> set[str]:
    command = ["nm", "--portability", "--extern-only", *files]
    listing = subprocess.run(command, capture_output=True, errors="replace", check=False).stdout
    return set(re.findall(rf"^([\w.$]+) [{kinds}]\b", listing, re.MULTILINE))


def _claim(loss: Loss, symbol: str) -> int:
    """How sure it is that the lost object would have defined the symbol. 0 means not at all."""
    if Path(loss.file).stat().st_size:
        return 4 * (symbol in _symbols("T", loss.file))
    source = Path(loss.source)
    text = source.read_text(errors="replace") if source.is_file() else ""
    if "/variants/" not in loss.source:
        return 4 * bool(re.search(rf"^\w.*\b{re.escape(symbol)}\(", text, re.MULTILINE))
    # Such a file has the type in all of its names. A library holds both types.
    typed = re.match(rf"(.*)_({loss.real_type or 'f32|f64'})", symbol)
    return (
        1 + bool(re.search(rf"\({typed[1]}[,)]", text)) + typed[1].endswith(source.stem)
        if typed
        else 0
    )


def _stand_ins(kept: Sequence[str], losses: Sequence[Loss]) -> str:
    lines = ["void kernel_is_missing(const char *error);"]
    for index, symbol in enumerate(sorted(_symbols("U", *kept) - _symbols("A-TV-Z", *kept))):
        claim, loss = max((_claim(loss, symbol), loss) for loss in losses)
        error = "".join(f"\\{byte:03o}" for byte in loss.error.encode())
        lines += [
            f'void *stand_in_{index}(void) __asm__("{symbol}");',
            f'void *stand_in_{index}(void) {{ kernel_is_missing("{error}"); return 0; }}',
        ] * bool(claim)
    return "\n".join(lines) + "\n"


class _Link:
    def __init__(self, compiler: str, kernels: Sequence[str], command: Sequence[str]) -> None:
        self._compiler, self._command = shlex.split(compiler), command
        self._stem = command[-1].removesuffix(".new")
        self.losses = list(filter(None, map(_earlier_loss, kernels)))
        self.kernels = [file for file in kernels if not _earlier_loss(file)]
        self._seconds = 0.0  # of processor time, in the latest link

    def without(self, more: Sequence[Loss], *, quiet: bool = True) -> str:
        """The first error of a link that lacks these too."""
        if not (losses := [*self.losses, *more]):
            return self._timed(self._command, quiet=quiet)
        command = [word for word in self._command if word not in {loss.file for loss in losses}]
        kept = [word for word in command if word.endswith(".o") or word in self.kernels]
        source, compiled = f"{self._stem}.stand-ins.c", f"{self._stem}.stand-ins.o"
        Path(source).write_text(_stand_ins(kept, losses))
        error = _run([*self._compiler, "-c", source, "-o", compiled], quiet=quiet)
        return error or self._timed([*command, compiled], quiet=quiet)

    def _timed(self, command: Sequence[str], *, quiet: bool) -> str:
        before = os.times()
        error, after = _run(command, quiet=quiet), os.times()
        self._seconds = after.children_user - before.children_user
        self._seconds += after.children_system - before.children_system
        return error

    def alone(self, kernels: Sequence[str]) -> str:
        return self.without([Loss(file, "", "") for file in self.kernels if file not in kernels])

    def culprits(self, suspects: Sequence[str], error: str) -> list[Loss]:
        """Of kernels that together give `error`, those that fail by themselves."""
        if len(suspects) == 1:
            source = re.sub(r".*/obj/(omp|acc|mpi|plain)/|(\.f32|\.f64)?\.o$", "", suspects[0])
            file = next(Path(source).parent.glob(f"{Path(source).name}.[cfF]*"), source)
            return [Loss(suspects[0], str(file), error)]
        halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        return [x for half in halves if (own := self.alone(half)) for x in self.culprits(half, own)]

    def record(self, more: Sequence[Loss]) -> None:
        Path(f"{self._stem}.losses").write_text(json.dumps([*self.losses, *more]))
        Path(f"{self._stem}.link-seconds").write_text(f"{self._seconds:.2f}")


def _link(compiler: str, kernels: str, tried: str, command: Sequence[str]) -> int:
    link, culprits = _Link(compiler, kernels.split(), command), []
    likely = [file for file in link.kernels if file in tried.split()]
    error = link.without([], quiet=bool(likely))
    if error and link.kernels:
        if likely and not link.alone([file for file in link.kernels if file not in likely]):
            culprits = link.culprits(likely, error)
        elif not link.alone([]):
            print("  The link failed. Looking for the kernels that cause it.", file=sys.stderr)
            culprits = link.culprits(link.kernels, error)
    culprits = [
        loss._replace(error=f"{UNSUPPORTED} {loss.error}") if loss.file in likely else loss
        for loss in culprits
    ]
    if error and (culprits or likely):
        error = link.without(culprits, quiet=False)
    link.record(culprits)
    return int(bool(error))


if __name__ == "__main__":
    split = sys.argv.index("--")
    own, command = sys.argv[2:split], sys.argv[split + 1 :]
    try:
        is_link = sys.argv[1] == "link"
        sys.exit(
            _link(own[0], own[1], own[2], command) if is_link else _compile(own[0], own[1], command)
        )
    except KeyboardInterrupt:
        sys.exit(130)
