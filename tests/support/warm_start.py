"""Runs the `arena` command in a fork of a process that has imported its libraries, which saves a second each time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

_PRELOADED = [
    *("arena.cli", "arena.api.play", "arena.api.run", "arena.api.regress", "arena.analysis.aggregator"),
    *("filelock", "jinja2", "platformdirs", "rich.table"),
]


def _python_variables():
    return {key: value for key, value in os.environ.items() if key.startswith(("PYTHON", "LC_", "LANG"))}


_AT_START = _python_variables()


def can_start_warm():
    """Python reads some variables only as it starts, so a test that sets them needs a new interpreter."""
    return sys.platform == "linux" and _python_variables() == _AT_START


def run_warm(arguments, cwd, timeout):
    server = multiprocessing.get_context("forkserver")
    server.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = server.Process(
            target=_main, args=(arguments, os.path.abspath(cwd), dict(os.environ), outputs)
        )
        with chdir("/"):  # The first call starts the server, which must not stay in a test's folder.
            process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(
            arguments, process.exitcode, *(path.read_text() for path in outputs)
        )


def _main(arguments, folder, environment, outputs):
    from arena.cli import main
    from arena.system import processes

    processes.usable_cores = lambda: 1  # The fixture `here` does the same, and says why.
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.stdout.reconfigure(line_buffering=False)
    main(arguments, prog_name="arena")
