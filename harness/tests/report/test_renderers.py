"""Each renderer shows every kind of block, and keeps its text as text."""

import pytest
from report.wording import carries
from rich.console import Console

from offbench.output import html
from offbench.output.text import Terminal, markdown
from offbench.report.content import Heading, Items, Paragraph, Table, Tone, marked, spaced

DOCUMENT = [
    Heading("Top", 1),
    Paragraph(spaced("calm", marked("<i>loud", Tone.BAD)), title="Said"),
    Items("Listed", [("1.", "first")]),
    Items("Unlisted", []),
    Table("Tabled", ("name", "ms"), [("row", "7")], "Captioned", numeric=["ms"]),
    Table("Untabled", ("name",), []),
]


@pytest.mark.parametrize(
    ("render", "escaped"),
    [
        (Terminal(Console(color_system=None)).render, "calm <i>loud"),
        (markdown, r"calm \<i\>loud"),
        (lambda document: html.page("test", "subject", document), "&lt;i&gt;loud"),
    ],
    ids=["terminal", "markdown", "html"],
)
def test_every_block_is_shown_unless_it_is_empty(render, escaped):
    text = "".join(render(DOCUMENT))
    assert carries(text, "Top", "Said", escaped, "Listed", "first", "Tabled", "name", "row", "7")
    assert "Captioned" in text
    assert "Unlisted" not in text and "Untabled" not in text
