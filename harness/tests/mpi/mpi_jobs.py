"""Starting the built programs under their MPI, with all traffic in shared memory."""

import functools
import os
import re

import pytest
import support

from offbench.build import builds
from offbench.run import launch

ENV = {
    **launch.OPEN_MPI_AS_ROOT,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",  # Open MPI 5 still takes this name for sm
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMP_NUM_THREADS": "1",
}
# Each config that CI builds with no GPU, the --device for it, and the kind that its rows must show.
PLACES = [("gcc-host", "host", "host"), ("clang-emulated", "auto", "emulated")]


@functools.cache
def launcher(config):
    words = builds.mpi_launcher(builds.Build(config, support.BUILD / config))
    if not words:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{config} has no MPI")
    is_open_mpi = "open-mpi" in support.run(*words, "--version").stdout
    return [*words, *(launch.OPEN_MPI_FLAGS if is_open_mpi else ())]


def run(config, *groups, env=None):
    """Each group is a count of ranks and their command. A program's name becomes its path."""
    words = launcher(config).copy()
    for ranks, *command in groups:
        built = ("mpi-matmul", "mpi-exchange", "bind-gpu", "cg", "lbm", "particles")
        paths = [support.program(config, word) if word in built else word for word in command]
        words += ["-n", ranks, *paths, ":"]
    return support.run(*words[:-1], env=ENV | (env or {}), timeout=60)


def rows(config, ranks, *command, env=None):
    done = run(config, (ranks, *command, "--repeat", 2, "--csv", "-"), env=env)
    assert done.returncode == 0, done.stderr + done.stdout
    return support.parse_csv(done.stdout)


def complaints(done):
    """What the program itself said, apart from the map of ranks."""
    return re.findall(r"mpi-\w+: (?!rank \d+ on )(.*)", done.stderr)
