"""A real Dask scheduler and workers, started by their commands, that listen on loopback alone."""

import json
import os
import subprocess
import sys
from contextlib import suppress

from harness import wait_until

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class LoopbackCluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, {}
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", ["scheduler", "--port", "0", "--scheduler-file", contact])

        def address():
            with suppress(OSError, ValueError):
                return json.loads(contact.read_text())["address"]

        self.address = wait_until(address)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in (*self.workers.values(), self.scheduler):
            process.kill()
            process.wait()

    def add_worker(self, name, *, nanny=False, **environment):
        """It has a folder and a build cache of its own, and its bots find its name in WORKER."""
        home = self.folder / name
        arguments = ["worker", self.address, "--nthreads", "1", "--local-directory", home]
        arguments += [] if nanny else ["--no-nanny"]
        environment = {"WORKER": name, "XDG_CACHE_HOME": str(home / "cache"), **environment}
        self.workers[name] = self._start(name, arguments, environment)

    def await_workers(self):
        for name in self.workers:
            wait_until(lambda name=name: "Registered to" in (self.folder / f"{name}.log").read_text())

    def _start(self, name, arguments, environment=None):
        (self.folder / name).mkdir()
        with open(self.folder / f"{name}.log", "w") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *_LOOPBACK],
                cwd=self.folder / name,
                env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
