"""The checker, the sampler and the cgroup reader."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import support
from scipy import stats

PARTS = ("base/estimate", "driver/sampling", "memory/free", "vendor/cuda", "vendor/library")
SHAPES = [(70, 90, 515), (300, 37, 8), (33, 20, 8192)]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    program = support.compile_c(
        tmp_path_factory.mktemp("common") / "exports",
        Path(__file__).with_name("exports.c"),
        *(f"common/{name}.c" for name in PARTS),
        *support.PRODUCT_SOURCES,
        flags=["-O1"],
    )

    def run(*args, data=b""):
        command = [program, *map(str, args)]
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout.split()

    return run


def operands(shape, dtype):
    m, n, k = shape
    generator = np.random.default_rng(7)
    return (generator.uniform(-1, 1, sides).astype(dtype) for sides in ((m, k), (k, n)))


def passes(exports, a, b, c):
    size, kind = f"{len(a)}x{b.shape[1]}x{len(b)}", f"f{a.itemsize * 8}"
    data = b"".join(x.astype(a.dtype).tobytes() for x in (a, b, c))
    return exports("check", size, kind, data=data)[0] == b"ok"


def to_tf32(x):
    """Rounds to the nearest value with ten bits of fraction."""
    bits = x.astype(np.float32).view(np.uint32)
    return ((bits + 0x1000) & 0xFFFFE000).view(np.float32)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", SHAPES)
class TestChecker:
    def test_right_results_pass_in_either_order_of_summing(self, exports, shape, dtype):
        a, b = operands(shape, dtype)
        assert passes(exports, a, b, a @ b)
        one_by_one = np.zeros((len(a), b.shape[1]), dtype)
        for step in range(len(b)):
            one_by_one += np.outer(a[:, step], b[step])
        assert passes(exports, a, b, one_by_one)

    def test_one_element_anywhere_is_caught(self, exports, shape, dtype):
        a, b = operands(shape, dtype)
        tenth = np.sqrt(np.mean((a @ b) ** 2)) / 10
        places = np.random.default_rng(3).integers(shape[0] * shape[1], size=8)
        for place, change in zip(places, [tenth, -tenth] * 3 + [np.nan, np.inf], strict=True):
            c = a @ b
            c.flat[place] += change
            assert not passes(exports, a, b, c)

    def test_a_missing_last_tile_is_caught(self, exports, shape, dtype):
        a, b = operands(shape, dtype)
        c = a @ b
        c[-5:, -3:] = 0
        assert not passes(exports, a, b, c)
        assert not passes(exports, a, b, a[:, :-1] @ b[:-1])

    def test_a_transposed_operand_is_caught(self, exports, shape, dtype):
        a, b = operands(shape, dtype)
        assert not passes(exports, a, b, a @ b.reshape(b.shape[::-1]).T)
        assert not passes(exports, a, b, a.reshape(a.shape[::-1]).T @ b)

    def test_lower_precision_is_caught(self, exports, shape, dtype):
        a, b = operands(shape, dtype)
        lower = to_tf32 if dtype == np.float32 else np.float32
        assert not passes(exports, a, b, lower(a).astype(np.float64) @ lower(b))


def sample(exports, times, repeat=0, min_time=1, limit=100):
    """The interval's low end, the median, its high end and the count."""
    data = "".join(f"{time}\n" for time in times).encode()
    return tuple(map(float, exports("sample", repeat, min_time, limit, data=data)))


@pytest.mark.parametrize("count", [6, 9, 20, 101])
def test_the_interval_is_the_distribution_free_one(exports, count):
    times = np.random.default_rng(1).permutation(count) + 1
    expected = stats.quantile_test(times).confidence_interval(0.95)
    found = sample(exports, [1000, *times], repeat=count)  # the first is the warm-up
    assert found == (expected.low, np.median(times), expected.high, count)


def test_sampling_stops_when_stable_or_out_of_time(exports):
    assert 16 <= sample(exports, [1 / 16] * 200)[3] <= 20
    assert sample(exports, [1 / 16, 2 / 16, 3 / 16] * 200)[3] >= 32
    assert sample(exports, [3] * 10, limit=10)[3] == 2


def test_long_samples_get_more_time_only_while_they_disagree(exports):
    assert sample(exports, [1] * 50)[3] == 4
    assert sample(exports, [0.9, 1.1] * 50)[3] in (12, 13)
    assert 40 <= sample(exports, [0.09, 0.11] * 200)[3] <= 46


def cgroup_free(exports, root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return float(exports("cgroup", root)[0])


def test_a_limit_on_an_ancestor_cgroup_counts(exports, tmp_path):
    files = {
        "proc/self/cgroup": "0::/job/task",
        "sys/fs/cgroup/job/task/memory.max": "max",
        "sys/fs/cgroup/job/memory.max": 1000,
        "sys/fs/cgroup/job/memory.current": 700,
        "sys/fs/cgroup/job/memory.stat": "anon 400\ninactive_file 200\nactive_file 100",
    }
    assert cgroup_free(exports, tmp_path, files) == 600


def test_cgroup_version_1(exports, tmp_path):
    assert cgroup_free(exports, tmp_path, {"proc/self/cgroup": "0::/"}) == np.inf
    files = {
        "proc/self/cgroup": "5:cpu:/other\n4:memory:/job",
        "sys/fs/cgroup/memory/job/memory.limit_in_bytes": 1000,
        "sys/fs/cgroup/memory/job/memory.usage_in_bytes": 250,
    }
    assert cgroup_free(exports, tmp_path, files) == 750
