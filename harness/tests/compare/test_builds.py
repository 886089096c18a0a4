"""Two builds of one compiler version are told apart by their commit and their programs."""

import json

import support
from simulated_runs import launches

TRUNK = "clang version 23.0.0git (llvm-project.git {})"
OLD = {"compiler": "clang 23.0.0", "compiler_version": TRUNK.format("a" * 40), "program_hash": "a1"}
NEW = OLD | {"compiler_version": TRUNK.format("b" * 40), "program_hash": "b2"}


def overview(compare, *words):
    return json.loads(compare(*words, "--format", "json"))["comparisons"][0]


def differences(compare, base, other):
    found = overview(compare, launches(1.0, **base), launches(1.0, **other))["differences"]
    return {d["name"]: (d["base"], d["other"]) for d in found}


def test_the_version_line_and_the_hash_are_among_the_differences(compare):
    found = differences(compare, OLD, NEW)
    assert found["compiler_version"] == (OLD["compiler_version"], NEW["compiler_version"])
    assert found["program_hash"] == ("matmul a1", "matmul b2")
    assert differences(compare, OLD, OLD) == {}


def test_many_changed_programs_take_one_short_line(compare):
    def side(digit):
        names = "abcde"
        return [row for n in names for row in launches(1.0, benchmark=n, program_hash=n + digit)]

    (found,) = overview(compare, side("1"), side("2"))["differences"]
    assert (found["name"], found["base"]) == ("program_hash", "a a1, b b1, c c1 and 2 more")


def test_results_that_record_neither_do_not_differ_in_them(compare):
    found = differences(compare, {"compiler": "clang 23.0.0"}, NEW)
    assert not {"compiler_version", "program_hash"} & set(found)


def test_two_commits_in_one_file_are_not_pooled(compare):
    joined = launches(100.0, **OLD) + launches(40.0, **NEW)
    found = overview(compare, joined, "--by", "compiler")
    assert (found["base"], found["counts"]["slower"]) == (f"clang 23.0.0 at {'a' * 12}", 1)


def test_a_program_records_its_own_hash_and_its_compilers_line():
    program = support.program("gcc-host", "stream")
    (row,) = support.rows(program, "--variant", "copy", "--size", 9, "--type", "f32", "--repeat", 1)
    assert row["compiler_version"] == support.run("gcc", "--version").stdout.splitlines()[0]
    assert len(row["program_hash"]) == 16
    assert f"Build ID: {row['program_hash']}" in support.run("readelf", "-n", program).stdout


def test_a_build_is_followed_from_one_version_to_the_next(compare):
    def night(clang, speed):
        return [
            *launches(speed, config=f"clang-nvptx-{clang}"),
            *launches(1.0, config="gcc-nvptx-14.2.0"),
        ]

    counts = overview(compare, night("22.1.8", 100.0), night("23.0.0git", 40.0))["counts"]
    assert {name: count for name, count in counts.items() if count} == {"slower": 1, "same": 1}
