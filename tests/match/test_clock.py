"""The clock charges CPU time and sleep, but not the wait for a core. No test depends on speed."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from harness import WINDOWS, processes_under, wait_until

from arena.match.replay import Replay
from arena.system import clocks

needs_cpu_clocks = pytest.mark.skipif(not clocks.CAN_SAMPLE, reason="this system has only the wall clock")


def test_the_bank_pays_for_what_goes_over_until_it_is_empty(play, seat):
    record = play(seat(turn="burn(0.15)", turn_ms=50, bank_ms=280), seat())
    (fault,) = record.faults
    banks = [bank for chunk in Replay(record.replay).chunks() for _, who, _, bank in chunk.clocks if who == 0]
    assert fault.status == "timeout"
    assert fault.turn in (2, 3)
    assert banks[0] == 280
    assert banks[1] <= 180
    assert json.loads(fault.sent)["bank_ms"] == banks[-1]


def test_start_up_is_not_charged_to_a_turn(play, seat):
    assert play(seat(top="time.sleep(0.6)", turn_ms=300), seat()).faults == []


def test_a_slow_seat_adds_nothing_to_a_quick_one(play, seat):
    assert play(seat(turn="turn > 1 or time.sleep(0.6)"), seat(turn_ms=300)).faults == []


@pytest.mark.parametrize(
    "work",
    [
        "worker = threading.Thread(target=burn, args=[0.3]); worker.start(); worker.join()",
        "subprocess.run([sys.executable, '-Sc', 'import time\\nwhile time.process_time() < 0.3: pass'])",
        pytest.param(
            "for _ in range(100): os.fork() or (burn(0.003), os._exit(0)); os.wait()", marks=pytest.mark.posix
        ),
    ],
)
def test_work_counts_wherever_in_the_tree_it_is_done(play, seat, work):
    assert [fault.status for fault in play(seat(turn=work, turn_ms=100), seat()).faults] == ["timeout"]


@needs_cpu_clocks
def test_waiting_for_a_core_is_free(play, seat):
    # Windows forgives only the time in which no core was idle, so there the hogs must fill them all.
    pin = "" if WINDOWS else f"os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    hog = [sys.executable, "-c", f"import os\n{pin}\nprint(flush=True)\nwhile True: pass"]
    hogs = [
        subprocess.Popen(hog, start_new_session=True, stdout=subprocess.PIPE)
        for _ in range(5 * os.cpu_count() if WINDOWS else 5)
    ]
    try:
        for process in hogs:
            process.stdout.readline()
        limit = 200 if WINDOWS else 60  # Windows counts in steps of 16 ms.
        timed = f"began = time.monotonic(); burn({limit / 2000}); print(time.monotonic() - began, file=sys.stderr)"
        record = play(seat(top=pin, turn=timed, turn_ms=limit, reuse=False), seat())
    finally:
        for process in hogs:
            process.kill()
            process.communicate()
    assert max(map(float, Replay(record.replay).ending.logs[0].split())) > limit / 1000
    assert record.faults == []


@pytest.mark.linux
def test_suspending_the_run_faults_nobody(play, seat, here):
    def suspend():
        wait_until((here / "thinking").exists)
        everyone = processes_under(here)
        for number, pause in [(signal.SIGSTOP, 1.5), (signal.SIGCONT, 0)]:
            for process in everyone:
                process.send_signal(number)
            time.sleep(pause)
        (here / "resumed").touch()

    waiting = 'note("thinking", "")\nwhile not os.path.exists("resumed"): pass'
    suspender = threading.Thread(target=suspend)
    suspender.start()
    # The pause is longer than the limit of 1 s.
    record = play(seat(turn=waiting, turn_ms=1000), seat())
    suspender.join()
    assert record.faults == []


@pytest.mark.linux
def test_the_ceiling_ends_a_turn_that_neither_computes_nor_sleeps(play, seat):
    (fault,) = play(seat(turn="os.kill(os.getpid(), signal.SIGSTOP)", turn_ms=20), seat()).faults
    assert fault.status == "timeout"
    assert "gave no reply in 1.2 s, the most that a turn may last" in fault.message
