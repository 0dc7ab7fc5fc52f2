"""Every Python block and every `triadic` command in the docs runs, page by page and in order."""

import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import triadic as td
from triadic.cli import main

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", read(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in read(page)], ids=lambda page: page.name)
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(request.getfixturevalue("project").path if page.name == "git.md" else tmp_path)
    if page != README:  # It must need no file, and writes this one.
        td.write(td.simulate.office(rng=0), "meetings.csv")
    names = {}
    for language, block in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        for command in re.findall(r"(?m)^triadic (.*)", block) if language == "sh" else ():
            assert main(shlex.split(command, comments=True)) == 0
    plt.close("all")


def test_links_lead_to_a_page_and_a_heading():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", BLOCK.sub("", read(page))):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, name, anchor))
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in read(README)] == []


def test_the_reference_lists_every_public_name():
    text = read(ROOT / "docs" / "api.md") + read(ROOT / "docs" / "pictures.md")
    assert [name for name in [*td.__all__, *td.plot.__all__, *td.simulate.__all__] if name not in text] == []
