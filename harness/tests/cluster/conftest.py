import shutil

import pytest
import sites
import support
from build.toy_project import path_without, script
from cluster_jobs import CONFIG
from mpi import mpi_jobs

from offbench import project
from offbench.toolchains import apt

SOURCES = ("bench", "common", "configs", "mk", "tools", "integrations", "harness/offbench")
FILES = ("Makefile", "VERSION", "offbench", "pyproject.toml")


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    """A node with no MPI and no scheduler."""
    folder = tmp_path_factory.mktemp("node")
    env = mpi_jobs.ENV | {
        "PATH": path_without(folder / "bin", "mpi", "srun"),
        "OFFBENCH_TOOLS": str(project.tools_folder()),
        "UCX_TLS": "self,posix",
    }
    with sites.private_node(folder, env) as site:
        yield site


@pytest.fixture(scope="session")
def slurm(node, tmp_path_factory):
    return sites.with_slurm(node, tmp_path_factory.mktemp("slurm"))


@pytest.fixture(scope="session")
def mpich_module(tmp_path_factory):
    """The programs and libraries of an MPICH. Debian's mpicc names /usr, so it is redirected."""
    root, programs = sites.unpacked("mpich"), tmp_path_factory.mktemp("mpich")
    script(programs / "mpicc", f'"{root}/usr/bin/mpicc.mpich" "$@" | sed "s|/usr/|{root}/usr/|g"')
    script(programs / "mpirun", f'exec "{root}/usr/bin/mpiexec.hydra" "$@"')
    return programs, apt.library_folders(root)


@pytest.fixture(scope="session")
def mpich(node, mpich_module):
    return node.loading(*mpich_module)


@pytest.fixture(scope="session")
def tree(mpich, tmp_path_factory):
    """A checkout built with MPICH. It starts from this one's objects, so little is compiled."""
    root = tmp_path_factory.mktemp("tree")
    built = support.program(CONFIG, "mpi-matmul").parent
    for name in SOURCES:
        shutil.copytree(support.ROOT / name, root / name)
    for name in FILES:
        shutil.copy2(support.ROOT / name, root)
    shutil.copytree(built, root / "build" / CONFIG, symlinks=True)
    programs = "PROGRAMS=bind-gpu,mpi-matmul,mpi-exchange,footprint,footprint-mpi"
    werror = int("-Werror" in (built / "obj" / "flags").read_text().split())
    done = mpich.run("make", f"CONFIG={CONFIG}", programs, f"WERROR={werror}", cwd=root)
    assert done.returncode == 0, done.stderr
    return root
