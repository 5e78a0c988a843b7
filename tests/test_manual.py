"""The links in the README and the manual lead to files and headings, and the searching bot works."""

import re

import pytest
from harness import ROOT, write

import arena

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def without_code_blocks(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", without_code_blocks(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `a.b` key\n[1](#the-ab-key) [2](a.md#other) [3](b.md) [4](https://example.org)")
    assert list(broken_links(page)) == ["a.md#other", "b.md"]


def test_the_searching_bot_avoids_a_dead_end(here):
    section = (
        (ROOT / "docs/writing-a-bot.md").read_text("utf-8").partition("## Search from an observation")[2]
    )
    write(here / "search.py", re.search(r"(?s)```python\n(.*?)```", section)[1])
    for row in "  1      #2    ", "      1  #2    ":
        corridors = write(here / "map.txt", f"15 1\n{row}\n")
        assert arena.play("tron", ["search.py", "random"], map=corridors).result.ranks == [1, 2]
