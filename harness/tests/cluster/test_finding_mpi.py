"""What set-up and a run make of a site's tools, which scripts stand in for."""

import json
import os
import shlex

import pytest
import support
from build.toy_project import path_without, script

from offbench.build import builds
from offbench.build.built import Build
from offbench.run import slurm
from offbench.toolchains import mpi

MAIN = "int MPI_Init(void); int main(void) { return MPI_Init(); }"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder at the front of a PATH that has no MPI and no Slurm."""
    rest = path_without(tmp_path / "bin", "mpi", "srun", "scontrol")
    monkeypatch.setenv("PATH", f"{tmp_path / 'site'}:{rest}")
    for name in os.environ:
        if name.startswith(("SLURM_", "CRAY", "PE_MPICH", "MPICH_")):
            monkeypatch.delenv(name)
    return tmp_path / "site"


def gcc(source, *flags):
    done = support.run("gcc", "-xc", "-", "-xnone", *flags, input=source)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def cray(site, tmp_path, monkeypatch):
    """Cray's folders, with a `cc` that prints its options in their real form."""
    home = tmp_path / "cray"
    (home / "gtl").mkdir(parents=True)
    (home / "mpi.h").touch()
    for name in ("libmpi_gnu_123.so", "libsci_gnu_mpi.so", "gtl/libmpi_gtl_cuda.so"):
        soname = f"-Wl,-soname,{os.path.basename(name)}.12"
        gcc("int MPI_Init(void) { return 0; }", "-shared", soname, "-o", home / f"{name}.12")
        (home / name).symlink_to(home / f"{name}.12")
    needed = "-Wl,--as-needed,-l{},--no-as-needed".format
    libs = f"-L{home} -L{home}/gtl {needed('sci_gnu_mpi')} -ldl {needed('mpi_gnu_123')} $GTL"
    script(site / "cc", f'case $1 in *=cflags) echo -I/libsci -I{home};; *) echo "{libs}";; esac')
    monkeypatch.setenv("CRAYPE_VERSION", "2.7.30")
    return home


def linked(found, program):
    """The libraries of Cray's that a program loads, under a linker that drops unused ones."""
    gcc(MAIN, "-Wl,--as-needed", *found.link_flags, "-o", program)
    return sorted(
        line.split()[0]
        for line in support.run("ldd", program).stdout.splitlines()
        if "/cray/" in line
    )


@pytest.mark.parametrize("mpicc", ["usable", "broken", "absent"])
@pytest.mark.parametrize("named_by", ["cc", "variables"])
def test_crays_transport_library_is_linked(site, cray, tmp_path, monkeypatch, mpicc, named_by):
    if mpicc != "absent":
        shown = f"echo gcc -I{cray} -L{cray} -lmpi_gnu_123"
        script(site / "mpicc", shown if mpicc == "usable" else "exit 1")
    if named_by == "cc":
        monkeypatch.setenv("GTL", "-lmpi_gtl_cuda")
    else:
        monkeypatch.setenv("CRAY_ACCEL_TARGET", "nvidia80")
        monkeypatch.setenv("PE_MPICH_GTL_DIR_nvidia80", f"-L{cray}/gtl")
        monkeypatch.setenv("PE_MPICH_GTL_LIBS_nvidia80", "-lmpi_gtl_cuda")
    found = mpi.find.__wrapped__()
    assert found.compile_flags == ["-isystem", str(cray)]
    assert (found.launcher, found.library) == ("", "libmpi_gnu_123.so.12")
    assert linked(found, tmp_path / "ranks") == ["libmpi_gnu_123.so.12", "libmpi_gtl_cuda.so.12"]


def test_gpu_support_with_no_transport_library_gets_a_warning(cray, monkeypatch, capsys):
    monkeypatch.setenv("MPICH_GPU_SUPPORT_ENABLED", "1")
    assert "gtl" not in shlex.join(mpi.find.__wrapped__().link_flags).replace(str(cray), "")
    assert "craype-accel" in capsys.readouterr().err


def test_another_mpi_on_a_cray_gets_no_transport_library(site, cray, monkeypatch):
    monkeypatch.setenv("GTL", "-lmpi_gtl_cuda")
    script(site / "mpicc", f"echo gcc -I{cray} -lmpi")
    assert mpi.find.__wrapped__().link_flags[2:] == ["-lmpi"]


def test_srun_is_the_last_launcher_and_needs_the_builds_mpi(site, cray, tmp_path):
    build, found = Build("cray", tmp_path / "build" / "cray"), mpi.find.__wrapped__()
    build.folder.mkdir(parents=True)
    linked(found, build.folder / "ranks")
    settings = {"mpirun": found.launcher, "libmpi": found.library}
    (build.folder / "settings.json").write_text(json.dumps(settings))
    assert builds.mpi_launcher(build) is None
    for name in ("srun", "mpiexec", "mpirun"):
        script(site / name, "")
        assert builds.mpi_launcher(build) == [str(site / name)]
    (cray / found.library).unlink()
    assert builds.mpi_launcher(build) is None


@pytest.mark.parametrize(
    ("default", "library", "plugin"),
    [
        ("none", "libmpi.so.40", ["--mpi=pmix"]),
        ("(null)", "libmpich.so.12", ["--mpi=pmi2"]),
        ("none", "libmpi_cray.so.12", ["--mpi=cray_shasta"]),
        ("pmix_v4", "libmpi.so.12", []),
    ],
)
def test_srun_gets_a_plugin_only_where_the_site_names_none(site, default, library, plugin):
    script(site / "scontrol", f"echo 'MpiDefault              = {default}'")
    script(site / "srun", "printf 'srun: %s\\n' none cray_shasta pmi2 pmix >&2")
    assert [flag for flag in slurm.flags("srun", library) if "--mpi" in flag] == plugin


def test_without_apt_the_advice_names_the_module_and_the_rpm(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("OFFBENCH_TOOLS", str(tmp_path))
    monkeypatch.setenv("FETCH", "0")
    assert mpi.find.__wrapped__() is None
    said = capsys.readouterr().err
    assert "openmpi-devel" in said and "module load" in said and "apt install" not in said
