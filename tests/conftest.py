import compileall
import re

import pytest
from click.testing import CliRunner
from harness import ROOT

from arena.cli import main


def pytest_configure(config):
    # The tests start thousands of processes, and under PYTHONDONTWRITEBYTECODE each would compile Arena anew.
    if not hasattr(config, "workerinput"):
        for folder in ("arena", "games", "bots"):
            compileall.compile_dir(ROOT / folder, quiet=2, rx=re.compile("/kits/.*/"))


@pytest.fixture
def here(tmp_path, tmp_path_factory, monkeypatch):
    """An empty current folder, with a build cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    return tmp_path


@pytest.fixture
def command(here, monkeypatch):
    """A function that runs `arena` in this process, which saves starting Python, and returns its output."""
    monkeypatch.setattr("signal.signal", lambda *_: None)  # the test run keeps its own handlers

    def run(*arguments, expect=0):
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done.output

    return run
