"""Only arena/system knows the operating system. arena/ruff.toml bans its modules and functions elsewhere."""

import ast
import re

import pytest
from harness import ROOT

POSIX_KEYWORDS = {"pass_fds", "preexec_fn", "process_group", "start_new_session"}
POSIX_TEXT = re.compile(r"/(bin|dev|etc|proc|sys|tmp|usr)(/\S*)?|chmod|rm|sh")


def posix_uses(source):
    """Find what a ban on names cannot see: keyword arguments, paths and programs."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.keyword) and node.arg in POSIX_KEYWORDS:
            yield node.arg
        elif (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and POSIX_TEXT.fullmatch(node.value)
        ):
            yield node.value


@pytest.mark.parametrize(
    "source", ["run(x, preexec_fn=f)", "open(f'/proc/{pid}/stat')", "run(['rm', '-r', x])"]
)
def test_the_search_finds_each_kind(source):
    assert list(posix_uses(source))


def test_no_posix_argument_path_or_program_is_used_outside_the_system_package():
    exempt = [ROOT / "arena" / name for name in ("system/posix", "entrants/sandbox", "bots", "games")]
    files = [file for file in (ROOT / "arena").rglob("*.py") if not any(map(file.is_relative_to, exempt))]
    assert len(files) > 100
    assert [(file, use) for file in files for use in posix_uses(file.read_text(encoding="utf-8"))] == []
