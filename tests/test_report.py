import shutil
import subprocess
from itertools import combinations

import pandas as pd
import pytest

import triadic as td
from triadic.cli import main

HOSTILE = ["<script>document.title='ran'</script>", r"$\undefined$", "=1+1", "名前"]


@pytest.fixture
def named(events):
    names = [*HOSTILE, *(f"<b>{i}</b>" for i in range(56))]
    return td.Events(
        [[names[i] for i in group] for group in events], pd.date_range("2020-01-01", periods=len(events))
    )


@pytest.mark.parametrize(
    "data", [[], [[1]], [[1, 2]], list(combinations(range(3), 2)), td.Graph([(1, 2), (2, 3)])]
)
def test_the_report_copes_with_tiny_inputs(data):
    assert "<h2>Communities</h2>" in td.report.render(data)


def test_the_report_opens_in_a_browser(named, tmp_path):
    browser = (
        shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    )
    td.write(named, tmp_path / "events.hif")
    assert main(["report", str(tmp_path / "events.hif"), "-o", str(tmp_path / "page.html")]) == 0
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        browser,
        *options,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "page.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    assert "<title>events.hif</title>" in page
    assert (page.count("<h2>"), page.count('src="data:image'), page.count("src=")) == (4, 7, 7)
    assert ("&lt;b&gt;" in page, "<b>" in page, "<script" in page) == (True, False, False)
