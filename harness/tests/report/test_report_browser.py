"""The page in headless Chromium, in frames as wide as a phone and a desktop."""

import html
import http.server
import json
import os
import re
import shutil
import threading

import pytest
from report_rows import EMULATED, full_run, hostile_run, row, write_run
from support import REFERENCE, run

from offbench.report.command import write_report

PHONE, DESKTOP = 375, 1280
# Without its content policy a page has only its escaping to rely on, which is what is tested.
POLICY = re.compile('<meta http-equiv="Content-Security-Policy"[^>]*>')
CONTROL = "<div style='width:900px'><img src=/control></div><script>document.title='ran'</script>"
MEASURE = """<script>
onload = () => {
  const found = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, root = page.documentElement;
    page.querySelectorAll("details:not(#findings *)").forEach(details => details.open = true);
    found[frame.name] = {
      title: page.title,
      overflow: root.scrollWidth - root.clientWidth,
      opening: page.getElementById("findings")?.getBoundingClientRect().bottom,
      requests: frame.contentWindow.performance.getEntriesByType("resource").map(r => r.name),
      images: [...page.images].map(image => image.naturalWidth && image.width / image.naturalWidth),
    };
  }
  document.body.textContent = JSON.stringify(found);
};
</script>"""


def chromium():
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if shutil.which(name):
            return name
    if os.environ.get("CI"):
        pytest.fail("Chromium is not installed")
    return pytest.skip("Chromium is not installed")


def page_text(folder, rows, description=None):
    write_report([write_run(folder, rows, description)], folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def serve(pages):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path[1:], "").encode())

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def open_in_browser(browser, port, profile):
    options = [
        *("--headless", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking"),
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--no-sandbox",  # containers, and root, have none; the pages are the tests' own
        f"--user-data-dir={profile}",
    ]
    result = run(browser, *options, "--dump-dom", f"http://127.0.0.1:{port}/")
    body = re.search(r"<body>(\{.*\})</body>", result.stdout)
    assert body, result.stderr
    return json.loads(html.unescape(body[1]))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """What one launch of the browser measured, by page and width."""
    browser, folder = chromium(), tmp_path_factory.mktemp("browser")
    full = page_text(folder / "full", [*full_run(), row(on=EMULATED, config="clang-emulated")])
    hostile, policies = POLICY.subn("", page_text(folder / "hostile", *hostile_run()))
    assert policies == 1
    write_report([REFERENCE], folder / "reference.html")
    reference = (folder / "reference.html").read_text(encoding="utf-8")
    pages = {"full": full, "hostile": hostile, "reference": reference, "control": CONTROL}
    pages[""] = MEASURE + "".join(
        f'<iframe name="{name} {width}" src="/{name}" width="{width}" height="800"></iframe>'
        for name in pages
        for width in (PHONE, DESKTOP)
    )
    with serve(pages) as server:
        try:
            return open_in_browser(browser, server.server_port, folder / "profile")
        finally:
            server.shutdown()


def test_the_measurements_catch_a_bad_page(seen):
    control = seen[f"control {PHONE}"]
    assert control["overflow"] > 0
    assert control["title"] == "ran"
    assert control["images"] == [0]
    assert any(seen[f"control {width}"]["requests"] for width in (PHONE, DESKTOP))


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("name", ["full", "hostile", "reference"])
def test_the_page_fits_loads_nothing_and_runs_nothing(seen, name, width):
    page = seen[f"{name} {width}"]
    assert page["overflow"] == 0
    assert page["requests"] == []
    assert page["title"] == f"offbench report: {name}"
    # With a pixel for each point, an image's text is no smaller than it was drawn.
    assert min(page["images"]) >= 72 / 96


def test_a_desktops_first_screen_holds_five_compilers_and_every_finding(seen):
    assert 400 < seen[f"reference {DESKTOP}"]["opening"] <= 800
