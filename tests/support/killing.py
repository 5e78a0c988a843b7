"""Kills the processes of a run at random moments, and checks after each kill that nothing is lost.

One bot logs the matches and turns that it plays, which gives a record that is independent of the store.
"""

import random
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import console
import psutil
from harness import (
    ARENA,
    SLEEPER,
    WINDOWS,
    describe,
    processes_under,
    read_csv,
    tables,
    wait_until,
    write,
    write_bot,
)

from arena.store.reader import read_store

SIGNALS = ("SIGKILL", "SIGINT") if WINDOWS else ("SIGKILL", "SIGTERM", "SIGHUP")
VICTIMS = ("runner", "keeper", "worker")
WORKERS = 2
_BY_CTRL_C = 0xC000013A
_UNDER_WAY = 2 * WORKERS
"""This many matches may have ended in a worker without having reached the store yet."""


class Kill(NamedTuple):
    victim: str
    signal: str
    phase: str
    """This is `start-up`, `play` or `export`."""


def random_kill(dice):
    victim = dice.choices(VICTIMS, (2, 1, 1))[0]
    phase = dice.choices(("start-up", "play", "export"), (1, 2, victim == "runner"))[0]
    # A console's signals go to all its processes, so on Windows a worker can only be killed outright.
    return Kill(victim, dice.choice(SIGNALS[:1] if WINDOWS and victim != "runner" else SIGNALS), phase)


class KilledTournament:
    """The tournament is played again and again, each time from nothing. A failed check is an AssertionError."""

    def __init__(self, folder, *, seed, rounds):
        self._folder, self._out, self._turn_log = folder, folder / "out", folder / "turn_log"
        self._dice = random.Random(seed)
        self._runner = None
        self.counts = Counter()
        write_bot(
            folder / "witness.py",
            top=f"""
                subprocess.Popen({SLEEPER}, start_new_session=True)

                def note(path, text):  # A kill cannot cut a single write in two.
                    # Each process has its own log, since appends can overwrite each other on Windows.
                    with open(os.path.join(path, str(os.getpid())), "ab", buffering=0) as file:
                        file.write(f"{{text}}\\n".encode())
                """,
            start=f"match = message['seed']; note({str(self._turn_log)!r}, f'{{match}} 0')",
            turn=f"time.sleep(0.002); note({str(self._turn_log)!r}, f'{{match}} {{turn}}')",
        )
        write_bot(
            folder / "stubborn.py",
            top="signal.signal(signal.SIGTERM, signal.SIG_IGN)",
            bottom="time.sleep(999)",
        )
        write(
            folder / "cup.yaml",
            f"game: tron\nrounds: {rounds}\nlimits: {{start_ms: 99000, turn_ms: 99000}}\n"
            "bots: [witness.py, stubborn.py]",
        )
        self._total = 2 * rounds
        self._play_unbroken()

    def _play_unbroken(self):
        self._forget()
        began = time.monotonic()
        self._start(workers=1)  # With one worker, the log and the store have the same order.
        wait_until(self._last_turns)
        self._start_up_seconds = time.monotonic() - began
        wait_until(lambda: len(self._stored()) == self._total)
        began = time.monotonic()
        self._await_end(0)
        self._export_seconds = time.monotonic() - began
        self._true_tables, self._true_matches = tables(self._out), self._stored()
        with read_store(self._out) as store:
            played = [match_id for _, match_id, *_ in sorted(store.all_matches("tron"))]
        self._ids = dict(zip(self._last_turns(), played, strict=True))
        self._forget()

    def kill(self, kill):
        """Deliver one kill. If the run ends first, start another and try again."""
        while not self._try_to_kill(kill):
            self.finish()
        if kill.phase == "export":
            self.finish()

    def finish(self):
        """Let the tournament end, and begin the next from nothing."""
        if not self._runner:
            self._start()
        self._await_end(0)
        self._check_store()
        assert tables(self._out) == self._true_tables, "the tables differ from an unbroken run's"
        assert not list(self._out.glob(".*.part")), "a draft is left"
        self.counts["tournaments"] += 1
        self._forget()

    def close(self):
        if self._runner:
            self._runner.kill()
            self._runner.wait()

    def _try_to_kill(self, kill):
        if kill.phase == "start-up" and self._runner:
            return False
        if not self._runner:
            self._start()
        self._await_moment(kill)
        if not (victim := self._await_victim(kill.victim)):
            return False
        self._safe |= self._stored().keys()
        if kill.phase == "play" and len(self._safe) == self._total:
            return False
        try:
            doomed = [victim, *victim.children(recursive=True)]
            send_signal(victim, kill.signal)
        except psutil.NoSuchProcess:
            return False
        if kill.victim == "runner":
            if self._dice.random() < 0.5:  # A closing terminal and its shell both send the signal.
                time.sleep(self._dice.uniform(0, 0.05))
                with suppress(psutil.NoSuchProcess):
                    send_signal(victim, kill.signal)
            if self._await_end(130, *_deaths_by(kill), *[0] * (kill.phase == "export")) == 0:
                return False
        else:
            self._await_none(lambda: [process for process in doomed if _lives(process)])
        self._check_store()
        return True

    def _await_moment(self, kill):
        if kill.phase == "start-up":
            time.sleep(self._dice.uniform(0, self._start_up_seconds if kill.victim == "runner" else 0))
            return
        goal = self._total
        if kill.phase == "play":
            goal = min(goal, len(self._stored()) + self._dice.randint(1, 3))
        wait_until(lambda: len(self._stored()) >= goal or self._runner.poll() is not None)
        time.sleep(self._dice.uniform(0, 0.02 if kill.phase == "play" else self._export_seconds))

    def _await_victim(self, role):
        """Return a process in that role, or None if the run has ended."""
        while self._runner.poll() is None:
            with suppress(psutil.NoSuchProcess):
                found = [psutil.Process(self._runner.pid)]
                if WINDOWS:  # Launchers stand above the runner, and killing any of them must end it.
                    found += [each for each in found[0].children(recursive=True) if _runs(each, "cup.yaml")]
                for _ in range(VICTIMS.index(role)):
                    found = [child for parent in found for child in parent.children() if _lives(child)]
                    found = [each for each in found if _runs(each, "arena.runner.keeper")]
                if found:
                    return self._dice.choice(found)
            time.sleep(0.005)
        return None

    def _start(self, workers=WORKERS):
        shutil.rmtree(self._turn_log, ignore_errors=True)
        self._turn_log.mkdir()
        self._inherited = set(self._stored())
        with (self._folder / "log").open("w") as log:
            command = [*ARENA, "run", "cup.yaml", "--out", "out", "--workers", str(workers)]
            apart = console.OWN_CONSOLE or {"preexec_fn": _undo_nohup}
            self._runner = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log, **apart)

    def _await_end(self, *codes):
        code, log = self._runner.wait(120), (self._folder / "log").read_text()
        self._runner = None
        assert code in codes, f"exit code {code}:\n{log}"
        assert "Traceback" not in log or code == _BY_CTRL_C, log
        self._await_none(lambda: processes_under(self._folder))
        return code

    def _await_none(self, survivors):
        with suppress(AssertionError):
            wait_until(lambda: not survivors(), 30)
        assert not survivors(), f"processes stay behind: {survivors()}"

    def _check_store(self):
        stored = self._stored()
        began = {self._ids[seed]: turn for seed, turn in self._last_turns().items()}
        ended = {match_id for match_id, turn in began.items() if turn == self._true_matches[match_id][0]}
        assert self._safe <= stored.keys(), "a stored match is lost"
        assert not began.keys() & self._inherited, "a stored match was played again"
        assert stored.keys() <= ended | self._inherited, "a match is scored that never ended"
        assert stored.items() <= self._true_matches.items(), "a match has another result"
        if not self._runner:
            assert len(ended - stored.keys()) <= _UNDER_WAY, "finished matches were not stored"
            self.counts["under way"] += len(ended - stored.keys())
        with read_store(self._out) as store:
            for match_id in stored.keys() - self._replayed:
                assert len(list(store.replay(match_id).positions())) == stored[match_id][0] + 1
        self._safe |= stored.keys()
        self._replayed |= stored.keys()
        if (self._out / "matches.csv").exists():
            rows = read_csv(self._out / "matches.csv", without=("mean_ms", "max_ms"))
            assert all(row in self._true_tables[2] for row in rows), "matches.csv is half written"

    def _stored(self):
        with read_store(self._out) as store:
            return {
                match.id: (
                    match.turns,
                    match.moves_hash,
                    [(seat.bot, seat.rank, seat.score, seat.status) for seat in match.seats],
                )
                for match in (store.current_matches(0) if store else ())
            }

    def _last_turns(self):
        """Map the seed of each match in this run to the last turn that the logging bot played."""
        turns, logs = {}, "".join(log.read_text() for log in self._turn_log.iterdir())
        for seed, turn in re.findall(r"(?m)^(\d+) (\d+)\n", logs):
            turns[seed] = max(int(turn), turns.get(seed, 0))
        return turns

    def _forget(self):
        shutil.rmtree(self._out, ignore_errors=True)
        self._safe, self._replayed = set(), set()


def send_signal(process, name):
    if name == "SIGKILL":
        process.kill()
    elif WINDOWS:
        console.interrupt(process.pid)
    else:
        process.send_signal(signal.Signals[name])


def _deaths_by(kill):
    """These are the exit codes of a runner that had no chance to handle the signal."""
    if WINDOWS:
        return [signal.SIGTERM] if kill.signal == "SIGKILL" else [_BY_CTRL_C] * (kill.phase != "play")
    return [-signal.Signals[kill.signal]]


def _undo_nohup():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def _lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _runs(process, word):
    return word in (describe(process)["cmdline"] or ())
