"""What a compiler's arguments ask for: which languages, OpenACC, and whether to link."""

import contextlib
import itertools
import mmap
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from offbench.build import languages
from offbench.build.languages import CXX, FORTRAN, C, Language

_NO_LINK = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"}
_NAMES_NO_INPUT = {"-o", "-MF", "-MT", "-MQ", "-include"}  # The word after each of these.
_BY_OPTION = {"c++": CXX, "f77": FORTRAN, "f95": FORTRAN}
_MORE_SUFFIXES = {
    CXX: (".C", ".c++", ".CPP", ".hpp"),
    FORTRAN: (".f", ".F", ".for", ".f95", ".F95", ".f03", ".F03", ".f08", ".F08"),
}
# Compiled code shows its language in the names that it needs, or in that of its source.
# LLVM's bitcode has no zero between two names.
_MARKS = {
    CXX: re.compile(rb"\0_Z[A-Za-z]|_ZN?St\d|_Znw[mj]|__gxx_|__cxa_throw|\.(cpp|cc|cxx)\0"),
    FORTRAN: re.compile(rb"\0_gfortran_"),
}
_OPENACC_MARK = re.compile(rb"\0GOACC_")


@dataclass(frozen=True)
class CompilerInputs:
    languages: list[Language]
    driver: Language  # Whose compiler is called.
    openacc: bool
    links: bool


def of(arguments: Sequence[str]) -> CompilerInputs:
    words = list(_expanded(arguments))
    pairs = itertools.pairwise(["", *words])
    files = [Path(word) for before, word in pairs if before not in _NAMES_NO_INPUT]
    compiled = [file for file in files if file.suffix in (".o", ".a")]
    found = set(languages.of_files(files))
    named = re.findall(r"(?:^| )-x ?(c\+\+|f77|f95)", " ".join(words))
    found.update(_BY_OPTION[name] for name in named)
    for language, suffixes in _MORE_SUFFIXES.items():
        if any(file.suffix in suffixes for file in files) or _holds(compiled, _MARKS[language]):
            found.add(language)
    # A C++ compiler would take the C files for C++. The C compiler goes by each suffix.
    driver = next((each for each in (FORTRAN, C, CXX) if each in found), C)
    switches = [word for word in words if word in ("-fopenacc", "-fno-openacc")]
    return CompilerInputs(
        languages=[each for each in (C, CXX, FORTRAN) if each in found],
        driver=driver,
        openacc=switches[-1] == "-fopenacc" if switches else _holds(compiled, _OPENACC_MARK),
        links=_NO_LINK.isdisjoint(words) and any(word == "-" or word[:1] != "-" for word in words),
    )


def _expanded(words: Sequence[str]) -> Iterator[str]:
    """With the words of each @FILE, which a build system writes in place of a long list."""
    for word in words:
        with contextlib.suppress(OSError, ValueError):
            if word.startswith("@") and Path(word[1:]).is_file():
                yield from shlex.split(Path(word[1:]).read_text())
                continue
        yield word


def _holds(files: Sequence[Path], mark: re.Pattern[bytes]) -> bool:
    for file in files:
        with (
            contextlib.suppress(OSError, ValueError),
            file.open("rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            if mark.search(data) is not None:
                return True
    return False
