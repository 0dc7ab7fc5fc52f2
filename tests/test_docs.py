"""Every Python block and every `triadic` command in the docs runs, page by page and in order."""

import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import triadic as td
from triadic.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_examples_run_and_links_lead_somewhere(page, events, tmp_path, monkeypatch, request):
    text, names = page.read_text(encoding="utf-8"), {}
    needs_history = re.search(r'read_git\("\."|triadic \w+ \. ', text)
    monkeypatch.chdir(request.getfixturevalue("project").path if needs_history else tmp_path)
    td.write(events, "meetings.csv")
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        for command in re.findall(r"(?m)^triadic (.*)", block) if language == "sh" else ():
            assert main(shlex.split(command, comments=True)) == 0
    plt.close("all")
    assert [
        link for link in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()
    ] == []


def test_the_reference_lists_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in [*td.__all__, *td.plot.__all__, *td.simulate.__all__] if name not in text] == []
