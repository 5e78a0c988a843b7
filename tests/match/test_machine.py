"""A machine that is short of something is never taken for a broken bot."""

import os
import shutil

import psutil
import pytest
from harness import CORRIDORS, processes_under, wait_until

from arena.errors import ArenaError
from arena.match.build import BuildSpec, run_build
from arena.match.spec import Limits, MatchSpec, Program, Seat

pytestmark = pytest.mark.linux  # The tests change the limits of another process.

EAST = """
    while read -r line; do case $line in
        *'"start"'*) echo '{"ready": true, "reuse": true}';;
        *'"type":"turn"'*) echo '{"action": "E"}';;
    esac; done
    """


def shell(script, name="east"):
    return Seat(name, name, {}, Limits(20_000, 5000, 0), Program(["sh", "-c", script], os.getcwd()))


@pytest.fixture
def worker(play, here):
    """Return the worker's process, which then has one idle bot."""
    play(shell(EAST), shell("exit 1", "broken"))
    (bot,) = (each for each in processes_under(here) if each.name() == "sh")
    return bot.parent()


def leave_descriptors(worker, count):
    worker.rlimit(psutil.RLIMIT_NOFILE, (worker.num_fds() + count, worker.rlimit(psutil.RLIMIT_NOFILE)[1]))


@pytest.mark.parametrize("spare", [0, 6])
def test_with_no_descriptor_to_be_had_the_run_stops_and_says_why(workers, worker, spare):
    leave_descriptors(worker, spare)
    seats = [shell(EAST, "a"), shell(EAST, "b")]
    with pytest.raises(ArenaError, match=r"no fault of a bot: .*Too many open files.*ulimit -n"):
        list(workers.run([MatchSpec("m", "tron", {}, CORRIDORS, 1, seats)]))


def test_nor_does_a_build_fail_for_want_of_descriptors(workers, worker):
    leave_descriptors(worker, 1)
    with pytest.raises(ArenaError, match="Too many open files"):
        list(workers.run([BuildSpec("b", shell("true").program)]))


def test_idle_bots_give_way_when_descriptors_are_short(play, worker):
    leave_descriptors(worker, 14)
    assert [play(shell(EAST, f"a{n}"), shell(EAST, f"b{n}")).faults for n in range(4)] == [[]] * 4


def test_a_bots_complaint_counts_only_if_the_shortage_is_real(play, worker):
    seats = shell("echo 'Too many open files' >&2; exit 1", "moaner"), shell(EAST)
    assert [fault.status for fault in play(*seats).faults] == ["crash"]
    leave_descriptors(worker, 14)
    with pytest.raises(ArenaError, match="no fault of a bot"):
        play(*seats)


def test_a_build_on_a_full_disk_has_not_failed(here, monkeypatch):
    spec = BuildSpec("b", shell("echo 'ld: No space left on device'; exit 1").program)
    assert "No space left" in run_build(spec).failure
    full = shutil.disk_usage(here)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(ArenaError, match="is full"):
        run_build(spec)


def test_no_kind_of_ending_leaks_a_descriptor_or_a_thread(play, workers, worker, here):
    missing = Seat("missing", "", {}, Limits(1, 1, 1), Program(["./missing"], str(here)))
    slow = Seat("slow", "slow", {}, Limits(5, 1, 1), Program(["sleep", "60"], str(here)))
    once = shell(EAST.replace("true}", "false}"), "once")
    illegal = shell(EAST.replace('"E"', "7"), "illegal")
    threads, descriptors = worker.num_threads(), worker.num_fds()
    for bad in [missing, slow, once, illegal, shell("exit 1", "broken")] * 3:
        play(bad, shell(EAST))
    list(workers.run([BuildSpec("b", shell("sleep 60 & exit 1").program)]))
    assert worker.num_threads() == threads
    wait_until(lambda: worker.num_fds() <= descriptors, 5)  # A memory check may have a file open.
    assert len(worker.children()) == 1
