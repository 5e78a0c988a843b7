import compileall
import os
import re
from pathlib import Path
from tempfile import mkdtemp

import pytest
from click.testing import CliRunner
from harness import LINUX, ROOT, WINDOWS

from arena.cli import main
from arena.system import processes


def pytest_configure(config):
    # The tests keep all cores busy, and NumPy's spare threads would spin in each process that imports it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The tests start thousands of processes, and under PYTHONDONTWRITEBYTECODE each would compile Arena anew.
    if not hasattr(config, "workerinput"):
        for folder in ("arena", "games", "bots"):
            compileall.compile_dir(ROOT / folder, quiet=2, rx=re.compile(r"kits[/\\].*[/\\]"))


def pytest_runtest_setup(item):
    for mark, applies in (("linux", LINUX), ("posix", not WINDOWS), ("windows", WINDOWS)):
        if item.get_closest_marker(mark) and not applies:
            pytest.skip(f"only for {mark}")
    if WINDOWS and "WINEPREFIX" in os.environ and (mark := item.get_closest_marker("not_wine")):
        pytest.skip(f"Wine {mark.args[0]}")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a clock or a child, which one more process makes up for."""
    return processes.usable_cores() + 1


@pytest.fixture(scope="module")
def module_folder(request, tmp_path_factory):
    return tmp_path_factory.mktemp(request.path.stem)


@pytest.fixture
def tmp_path(request, module_folder):
    """Pytest's own would have thousands of neighbours, and a checkout of an old version links to each of them."""
    length = 0 if WINDOWS else 30  # There a path may have only 260 characters.
    return Path(mkdtemp(prefix=request.node.originalname[:length], dir=module_folder))


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return tmp_path_factory.mktemp("templates")


@pytest.fixture
def here(tmp_path, compiled_templates, monkeypatch):
    """An empty current folder, with a cache of its own for all but the templates of the pages."""
    cache = tmp_path.with_name(f"cache-{tmp_path.name}")
    (cache / "arena").mkdir(parents=True)
    if not WINDOWS:
        (cache / "arena/templates").symlink_to(compiled_templates)
    monkeypatch.chdir(tmp_path)
    # Starting a worker takes longer than most tests' matches, so a test that needs several asks for them.
    monkeypatch.setattr(processes, "usable_cores", lambda: 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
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
