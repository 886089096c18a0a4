"""What `offbench new` writes works under each config, and its checks can fail."""

import shutil
import tomllib

import pytest
import support
from run.mock_node import forked

from offbench import cli
from offbench.build import builds, compile, install, pkgconfig, recipes
from offbench.build.built import own_program
from offbench.errors import UsageError

NAMES = {"c": "2d-sweep", "c++": "main", "fortran": "offbench"}
QUICK = ("--size", "1,37", "--repeat", 2)


@pytest.fixture
def new(tmp_path):
    """Starts a benchmark, and afterwards removes what was built from it."""
    folders = []

    def start(language, *edit):
        folders.append(tmp_path / f"it's folder {len(folders)}" / NAMES[language])
        assert cli.main(["new", str(folders[-1]), "--language", language]) == 0
        (source,) = folders[-1].glob(f"{NAMES[language]}.*")
        if edit:
            assert edit[0] in source.read_text()
            source.write_text(source.read_text().replace(*edit, 1))
        return folders[-1]

    yield start
    for folder in folders:
        for config in support.BUILD.glob("*"):
            shutil.rmtree(own_program(config, folder).parent, ignore_errors=True)


def built(config, folder):
    support.program(config, "doctor")
    (build,) = builds.available([config], folders=[folder])
    return build.program(folder.name), build.obstacle(folder.name)


@pytest.mark.parametrize(
    ("language", "config", "kind"),
    [
        ("c", "clang-emulated", "emulated"),
        ("c++", "clang-emulated", "emulated"),
        ("c++", "gcc-host", "host"),
        ("fortran", "gcc-nvptx", "host"),
    ],
)
def test_each_template_measures_two_variants(new, language, config, kind):
    folder = new(language)
    assert len(tomllib.loads((folder / "suite.toml").read_text())["case"][0]["sizes"]) > 2
    program, _ = built(config, folder)
    rows = support.rows(program, *QUICK, "--device", "host" if kind == "host" else 0)
    assert len({(row["variant"], row["size"]) for row in rows}) == 4
    facts = {(r["benchmark"], r["status"], r["device_kind"], r["unit"]) for r in rows}
    assert facts == {(folder.name, "ok", kind, "GB/s")}
    if config == "gcc-nvptx":
        assert b"FUNCTION DEF: fortran_record_proof" in program.read_bytes()


@pytest.mark.parametrize(
    ("language", "right", "wrong", "note"),
    [
        ("c", "0.2 *", "0.21 *", "allowed 1e-12"),
        ("fortran", "0.2d0 *", "0.21d0 *", "allowed 1e-12"),
        ("fortran", "do i = 1, n", "do i = 2, n", "never written"),
        ("fortran", "if (j == 1) call record_proof(proof)", "", "evidence"),
    ],
)
def test_a_fault_in_the_first_variant_makes_it_wrong(new, language, right, wrong, note):
    program, _ = built("gcc-host", new(language, right, wrong))
    first, second = support.rows(program, "--size", 37, "--repeat", 2, expect=1)
    assert (first["status"], second["status"]) == ("wrong", "ok")
    assert note in first["note"]


@pytest.mark.parametrize("member", [".library = true", '.reference = "mine", .role = ROLE_TUNED'])
def test_a_role_that_contradicts_itself_is_refused(new, member):
    program, _ = built("gcc-host", new("c", ".launch = rows", f".launch = rows, {member}"))
    done = support.run(program, "--describe")
    assert (done.returncode, done.stdout, "reference" in done.stderr) == (1, "", True)


def test_a_fortran_check_that_compares_nothing_fails(new):
    program, _ = built("gcc-host", new("fortran", "call check_close", "!"))
    rows = support.rows(program, *QUICK, expect=1)
    assert {(row["status"], "check_close" in row["note"]) for row in rows} == {("wrong", True)}


def test_fortran_is_skipped_under_clang_and_its_errors_have_their_place(new):
    folder = new("fortran", "j = 1, n", "j = 1, absent")
    program, (status, note) = built("clang-emulated", folder)
    assert (program, status) == (None, "skipped")
    assert note.startswith("no Fortran compiler")
    _, (status, note) = built("gcc-host", folder)
    assert status == "build-failed"
    assert note.startswith(f"{folder}/offbench.f90:19:")
    assert "absent" in note


@pytest.mark.parametrize(
    ("language", "config", "command"),
    [
        ("c", "gcc-host", "cc $FLAGS *.c"),
        (
            "fortran",
            "gcc-host",
            "gfortran $(pkg-config --variable=fortran_module offbench) *.f90 $FLAGS",
        ),
        ("c", "clang-emulated", "$CC *.c $FLAGS"),
    ],
)
def test_a_template_builds_against_the_installed_library(new, tmp_path, language, config, command):
    support.program(config, "doctor")
    made = builds.available([config], build=False)
    install._write_tree(tmp_path, pkgconfig.tree(made))
    chosen = compile.prepare(*recipes.named([config])).chosen
    folder = new(language)
    line = f"FLAGS=$(pkg-config --cflags --libs offbench); {command}"
    env = {"PKG_CONFIG_PATH": str(tmp_path / "lib" / "pkgconfig"), "CC": chosen.compiler}
    env |= chosen.environment()
    result = support.run("sh", "-c", line, env=env, cwd=folder)
    assert (result.returncode, result.stderr) == (0, "")
    assert {row["status"] for row in support.rows(folder / "a.out", *QUICK, env=env)} == {"ok"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("my kernel", "as in my-kernel"),
        ('say"hi', "as in say-hi"),
        ("matmul", "as my-matmul"),
        ("taken", "not an empty folder"),
        ("taken/notes", "not an empty folder"),
        ("taken/notes/below", "Not a directory"),
    ],
)
def test_new_refuses_and_writes_nothing(tmp_path, capsys, name, message):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes").write_text("mine")
    assert cli.main(["new", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*")] == ["taken", "notes"]


@pytest.mark.parametrize("folder", ["empty", "empty/more/kernel"])
def test_a_full_disk_leaves_nothing_that_blocks_the_next_try(tmp_path, folder):
    (tmp_path / "empty").mkdir()
    assert forked(tmp_path, "new", folder, root=support.ROOT, file_limit=200).returncode == 4
    assert [path.name for path in tmp_path.rglob("*")] == ["empty"]
    assert cli.main(["new", str(tmp_path / folder)]) == 0


def test_folders_that_cannot_be_built_are_refused(new, tmp_path):
    one, other = new("c"), new("c")
    for folders, message in [
        ([tmp_path / "absent"], "is no folder"),
        ([tmp_path], "has no C, C.. or Fortran source"),
        ([one, other], "have one name"),
    ]:
        with pytest.raises(UsageError, match=message):
            builds.available(folders=folders)
    with pytest.raises(UsageError, match="not built yet"):
        builds.available(build=False, folders=[one])
    (one / "my copy.c").touch()
    with pytest.raises(UsageError, match=r"my copy\.c"):
        builds.available(folders=[one])


def test_the_suite_of_a_new_benchmark_plans_a_sweep(new, capsys):
    support.program("clang-emulated", "doctor")
    words = ["run", "--program", str(new("c")), "--config", "clang-emulated", "--dry-run"]
    assert cli.main(words) == 0
    assert "--device 0 --variant rows,collapse --size 256,512,1024" in capsys.readouterr().out
