"""The folders of C sources include each other one way."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import support


def included_folders():
    """For each folder, the others from which its files include a header."""
    found = defaultdict(set)
    for top in ("bench", "common", "tools"):
        for path in filter(Path.is_file, (support.ROOT / top).rglob("*")):
            folder = path.parent.relative_to(support.ROOT)
            headers = re.findall(
                r'#\s*include ["<]((?:bench|common|tools)/.*)[">]', path.read_text()
            )
            found[folder] |= {Path(header).parent for header in headers} - {folder}
    return found


def test_no_folders_include_each_other_in_a_circle():
    order = list(graphlib.TopologicalSorter(included_folders()).static_order())
    assert order.index(Path("common/output")) < order.index(Path("common/driver"))


def test_bench_and_tools_use_common_and_nothing_uses_them():
    tops = {
        (folder.parts[0], other.parts[0])
        for folder, others in included_folders().items()
        for other in others
    }
    assert {(a, b) for a, b in tops if a != b} == {("bench", "common"), ("tools", "common")}
