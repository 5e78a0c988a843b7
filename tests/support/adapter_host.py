"""Plays Arena's side to an adapter's process, with no clock, so that a test chooses every observation."""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from arena.registry import adapter, script_of

LIMITS = {"start_ms": 60_000, "turn_ms": 60_000, "bank_ms": 0}


def has_stopped_growing(path):
    size = os.path.getsize(path)
    time.sleep(0.1)
    return os.path.getsize(path) == size


class AdapterHost:
    def __init__(self, protocol, bot):
        self._game = adapter(protocol).game
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._script, self._reader = str(script_of(adapter(protocol).module)), ThreadPoolExecutor(1)
        command = [sys.executable, self._script, sys.executable, "-u", bot]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, bufsize=0
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in self.descendants():
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.process.kill()
        self._reader.shutdown()
        self.process.communicate()
        self._log.close()

    def start(self, setup, *, seat=0, params=None, **limits):
        """The reply, or None if the adapter exits."""
        self._limits, self._turn = LIMITS | limits, 0
        details = {"seat": seat, "seats": 2, "seed": 1, "params": params or {}, "limits": self._limits}
        return self._ask(type="start", game=self._game, setup=setup, **details)

    def act(self, observation):
        self._turn += 1
        self.reply = self._ask(type="turn", turn=self._turn, observation=observation, **self._limits)
        return self.reply and self.reply["action"]

    def end(self, ranks, observation):
        self._send({"type": "end", "result": {"ranks": ranks}, "observation": observation})

    def exit_code(self):
        return self.process.wait(60)

    def log(self):
        self._log.seek(0)
        return self._log.read().decode()

    def descendants(self):
        """On Windows a venv's Python is two processes, so the adapter may be among its own descendants."""
        found = []
        for each in (
            [] if self.process.poll() is not None else psutil.Process(self.process.pid).children(True)
        ):
            with suppress(psutil.Error):
                found += [] if self._script in each.cmdline() else [each]
        return found

    def _send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")

    def _ask(self, **message):
        self._send(message)
        line = self._reader.submit(self.process.stdout.readline)
        assert wait([line], 30).done, f"no reply\n{self.log()}"
        return json.loads(line.result() or "null")
