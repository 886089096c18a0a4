"""Which writes to a firstprivate scalar count as lost."""

import pytest

from offbench.trace.check import scalars
from offbench.trace.records.regions import Region
from offbench.trace.records.sources import Source

C, FORTRAN = "#pragma omp target\n", "!$omp target\n"
LOOP = "for (int i = 0; i < n; i++)"


@pytest.mark.parametrize(
    ("text", "is_lost"),
    [
        (f"{C}s = a[0];\nreturn s;\n}}", True),
        (f"{C}{LOOP} s += a[i];\nuse(s);\n}}", True),
        (f"{C}#pragma omp parallel for reduction(+: s)\n{LOOP} {{\ns += 1;\n}}\nuse(s);\n}}", True),
        (f"{C}{LOOP} {{\nif (a[i] > s)\ns = a[i];\n}}\n*out = s;\n}}", True),
        (f"{C}if (x) y = 1;\nelse s++;\nuse(s);\n}}", True),
        (f"{C}{LOOP} {{ s = a[i]; b[i] = s; }}\nuse(s);\n}}", False),
        (f"{C}{LOOP} {{\ns = a[i];\nb[i] = s;\n}}\nuse(s);\n}}", False),
        (f"{C}{LOOP} b[s++] = 1;\nuse(s);\n}}", False),
        (f"{C}s = 1;\ns = 2;\nuse(s);\n}}", False),
        (f'{C}s = 1;\n// s\nputs("s"); p->s;\n}}\nint f(void) {{ return s; }}', False),
        (f"{C}s = 1;\nread(&s);\n}}", False),
        (f"{C}S = 1;\nuse(s);\n}}", False),
        (f"{C}a[0] = s;\ns = 1;\nuse(s);\n}}", False),
        (f"{C}#pragma omp parallel private(s)\ns = 1;\nuse(s);\n}}", False),
        ("#pragma omp target \\\n firstprivate(s)\ns = 1;\nuse(s);\n}", False),
        (f"{FORTRAN}S = a(1)\n!$omp end target\nprint *, s\nend program", True),
        ("!$omp target parallel do\ndo i = 1, n\ns = s + 1\nend do\nx = s\nend program", True),
        ("!$omp target &\n!$omp map(s)\ns = 1\n!$omp end target\nx = s\nend program", False),
    ],
)
def test_a_write(tmp_path, monkeypatch, text, is_lost):
    (path := tmp_path / ("a.f90" if text.startswith("!") else "a.c")).write_text(text)
    region = Region("target", Source("f", str(path), 1), "")
    monkeypatch.setattr(scalars, "_candidates", lambda _: [("s", region)])
    assert bool(list(scalars.lost(None))) == is_lost
