"""Writing a report from rows, and reading the page back."""

import base64
from html.parser import HTMLParser

from report_rows import write_run

from offbench.report.command import write_report


class Page(HTMLParser):
    """The page's elements, and the text of each top-level section by its id."""

    def __init__(self, path):
        super().__init__()
        self.elements, self._texts, self._section = [], {}, ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = {name: " ".join("".join(parts).split()) for name, parts in self._texts.items()}

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag == "section":
            self._section = dict(attrs)["id"]
        if tag in ("td", "th", "br"):
            self.handle_data(" ")

    def handle_data(self, data):
        self._texts.setdefault(self._section, []).append(data)

    def images(self):
        """The description and the SVG of each figure."""
        return [
            (attrs["alt"], base64.b64decode(attrs["src"].partition(",")[2]).decode())
            for tag, attrs in self.elements
            if tag == "img"
        ]


def page_of(folder, rows, description=None):
    run = write_run(folder / "run", rows, description)
    write_report([run], run / "report.html")
    return Page(run / "report.html")
