"""No input crashes a parser: it gives a diagnosis, or says that the file can't be read."""

import json
import struct

import doctor_samples as samples
import pytest
from doctor_node import diagnosis, node, private_doctor
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from offbench.binaries import elf, images
from offbench.doctor import application

fuzzed = settings(
    deadline=None, database=None, suppress_health_check=list(HealthCheck), max_examples=150
)
EXTREMES = [0, 1, 0xFF, 0xFFFF, 2**31, 2**32 - 1, 2**63, 2**64 - 1]
words = st.binary(min_size=1, max_size=8) | st.sampled_from(EXTREMES).map(struct.Struct("<Q").pack)


def damaged(draw, data, spans):
    """`data` with a few words overwritten, each within one of the spans."""
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 4))):
        start, length = draw(st.sampled_from(spans))
        word, at = draw(words), start + draw(st.integers(0, length - 1))
        data[at : at + len(word)] = word[: len(data) - at]
    return bytes(data)


@pytest.mark.parametrize("sample", [samples.clang, samples.gcc])
@fuzzed
@given(st.data())
def test_damaged_headers_and_tables(tmp_path, sample, data):
    whole = sample(rpath=False).read_bytes()
    (sections,) = struct.unpack_from("<Q", whole, 40)
    dynamic = whole.rindex(struct.pack("<Q", 0x6FFFFEF5))  # the DT_GNU_HASH entry
    spans = [(0, 64), (64, 2000), (dynamic - 200, 500), (sections, len(whole) - sections)]
    (tmp_path / "app").write_bytes(damaged(data.draw, whole, spans))
    try:
        found = application.diagnose(tmp_path / "app", 70)
    except elf.UnreadableError:
        return
    assert json.loads(json.dumps(found.as_json()))["verdict"] != "ok"
    assert found.as_text().encode()


@fuzzed
@given(st.data())
def test_every_truncation_is_refused(tmp_path, data):
    whole = samples.clang().read_bytes()
    (tmp_path / "app").write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
    with pytest.raises(elf.UnreadableError):
        elf.read(tmp_path / "app")


@settings(fuzzed, max_examples=500)
@given(st.data())
def test_damaged_offload_binaries(data):
    whole = samples.clang().read_bytes()
    wrapped = whole[whole.index(b"\x10\xff\x10\xad") :]
    broken = damaged(data.draw, wrapped, [(8, 100), (100, 120)])
    found = images.from_llvm(broken[: data.draw(st.just(len(broken)) | st.integers(0, 300))])
    assert len(found) <= 1
    assert all(str(image) and 0 <= image.sm < 256 for image in found)


@fuzzed
@given(st.lists(st.sampled_from([b"// BEGIN PREAMBLE\n.version 7.0\n.target sm_", b"80"]) | words))
def test_damaged_ptx(pieces):
    assert all(0 < image.sm < 1000 for image in images.from_gcc(b"".join(pieces)))


@pytest.fixture(scope="module")
def echoing_doctor(tmp_path_factory):
    """A doctor whose probe prints the file `said`, on both of its outputs."""
    folder = tmp_path_factory.mktemp("echo")
    script = f"#!/bin/sh\ncat '{folder}/said'\ncat '{folder}/said' >&2\n"
    probe = samples.written(folder / "probe", script.encode())
    return private_doctor(folder / "copy", "gcc-host", probe), folder / "said", node(folder)


fields = st.sampled_from([b"0", b"1", b"-1", b"99999999999", b"", b"x" * 300]) | words
lines = st.builds(
    lambda key, rest: b"\t".join([key, *rest]),
    st.sampled_from([b"devices", b"device", b"devices\t2", b"device\t0"]),
    st.lists(fields, min_size=1, max_size=2) | st.lists(fields, min_size=9, max_size=10),
)


@settings(fuzzed, max_examples=40)
@given(st.lists(lines, max_size=4))
def test_whatever_the_probe_prints(echoing_doctor, printed):
    doctor, said, env = echoing_doctor
    said.write_bytes(b"\n".join(printed))
    assert diagnosis(doctor, env=env)["verdict"] != "ok"
