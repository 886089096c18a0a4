"""Building the programs in this folder, and tracing commands."""

import functools
import json
import shlex
import sys
import tempfile
from pathlib import Path

import standin
import support
from doctor import doctor_node, doctor_samples

HERE = Path(__file__).parent
TRACE = (sys.executable, support.ROOT / "offbench", "trace")
EMULATED, CLANG, GCC = "clang-emulated", "clang-nvptx", "gcc-nvptx"
CONTEXT = standin.CONTEXT_MIB << 20
ARRAY = 8 << 18  # The bytes of an array in faults.c.
OPENACC = """
static float x[1 << 20];
int main(void) {
    for (int step = 0; step < 3; step++) {
#pragma acc parallel loop copyin(x)
        for (int i = 0; i < 1 << 20; i++) x[i] += 1;
    }
}
"""


@functools.cache
def built(config, source, flags="-O2 -g"):
    """`source` is a file here, or any other by its whole path."""
    support.program(config, "doctor")
    folder = Path(tempfile.mkdtemp(dir=doctor_samples.scratch_folder()))
    output = folder / Path(source).stem
    words = ("cc", "--config", config, *shlex.split(flags), HERE / source, "-o", output)
    result = support.run(*TRACE[:2], *words, cwd=folder)
    assert result.returncode == 0, result.stderr
    return output


def line_of(source, comment):
    lines = [line.strip(" /!") for line in (HERE / source).read_text().splitlines()]
    return lines.index(comment) + 2


def node(folder, config, gpus=1, cupti="traces"):
    """The environment of a node with what that config runs on."""
    sms = [] if config == EMULATED else [doctor_node.built_sm()] * gpus
    return doctor_node.node(folder, sms, cupti=cupti) | {"FETCH": "0"}


class Trace(dict):
    """The JSON, with the command's `stdout` and the summary as `said`."""

    @property
    def kinds(self):
        return sorted({finding["kind"] for finding in self["findings"]})

    def finding(self, kind):
        return next(each for each in self["findings"] if each["kind"] == kind)

    def region(self, source, comment):
        place = Path(source).name, line_of(source, comment)
        (found,) = (r for r in self["regions"] if (Path(r["file"] or "").name, r["line"]) == place)
        return found


def read(path, result):
    found = Trace(json.loads(path.read_text()))
    found.stdout, found.said = result.stdout, " ".join(result.stderr.split())
    return found


def trace(folder, *command, flags=(), before=(), env=None, expect=0, **options):
    """`before` is a launcher that starts the trace."""
    path = folder / "trace.json"
    path.unlink(missing_ok=True)
    words = (*before, *TRACE, "--json", path, *flags, "--", *command)
    result = doctor_node.run(*words, env=env, cwd=folder, **options)
    assert result.returncode == expect, result.stderr
    assert not list(folder.glob(".offbench-trace-*"))
    return read(path, result)


def counts(region):
    names = ("on_device", "on_host", "bytes_to_device", "bytes_from_device")
    return tuple(region[name] for name in names)
