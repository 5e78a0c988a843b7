import compileall
import re

import pytest
from harness import ROOT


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
