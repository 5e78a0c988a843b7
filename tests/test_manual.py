"""Every relative link in the README and the manual leads to a file, and to a heading if it names one."""

import re

import pytest
from harness import ROOT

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
