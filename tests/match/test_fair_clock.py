"""Suspensions, late samples, and the wall clock as a fallback. No test depends on speed."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from harness import arena, processes_under, read_csv, wait_until, write, write_bot

from arena.match.clock import Stopwatch
from arena.runner.load import LoadWatch
from arena.runner.workers import Workers
from arena.system import clocks

pytestmark = pytest.mark.posix

NO_CPU_CLOCKS = """\
import time

def refuse(clock):
    raise OSError(22, "Invalid argument")

time.clock_gettime = refuse
"""


@pytest.fixture
def wall_clock_only(here, monkeypatch):
    """Processes that start from now on find a system without CPU clocks."""
    write(here / "site/sitecustomize.py", NO_CPU_CLOCKS)
    monkeypatch.setenv("PYTHONPATH", str(here / "site"), prepend=os.pathsep)


def thinker(here):
    path = here / "thinking"
    return psutil.Process(int(wait_until(lambda: path.exists() and path.read_text())))


def is_stopped(process):
    return process.status() == psutil.STATUS_STOPPED


def test_ctrl_z_stops_the_bots_too_and_a_kill_then_leaves_nothing(here):
    script = """if True:
        from arena.match.spec import Limits, MatchSpec, Program, Seat
        from arena.runner.workers import Workers

        program = Program(["sh", "-c", "echo $$ > thinking; exec sleep 999"], ".")
        seat = Seat("slow", "slow", {}, Limits(600_000, 1, 0), program)
        with Workers(1) as workers:
            list(workers.run([MatchSpec("m", "tron", {}, None, 1, [seat, seat])]))
    """
    with subprocess.Popen([sys.executable, "-c", script], process_group=0) as run:
        try:
            bot, runner = thinker(here), psutil.Process(run.pid)
            everyone = [runner, bot.parent(), bot]
            run.send_signal(signal.SIGTSTP)
            wait_until(lambda: all(map(is_stopped, everyone)))
            run.send_signal(signal.SIGCONT)
            wait_until(lambda: not any(map(is_stopped, everyone)))
            wait_until(lambda: run.send_signal(signal.SIGTSTP) or is_stopped(runner))
            wait_until(lambda: is_stopped(bot))
        finally:
            run.kill()
    wait_until(lambda: not processes_under(here))


def test_a_suspension_puts_off_the_deadline():
    script = """if True:
        import os, signal, time
        from arena.match.build import BuildSpec
        from arena.match.spec import Program
        from arena.runner.workers import Workers

        with Workers(1) as workers:
            deadline = time.monotonic() + 0.3
            os.kill(os.getpid(), signal.SIGSTOP)
            resumed = time.monotonic()
            assert not list(workers.run([BuildSpec("job", Program(["sleep", "99"], "."))], deadline=deadline))
            print(time.monotonic() - resumed)
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as run:
        wait_until(lambda: is_stopped(psutil.Process(run.pid)))
        time.sleep(0.3)
        run.send_signal(signal.SIGCONT)
        assert float(run.stdout.read()) > 0.1


def test_signal_handlers_are_given_back_and_a_programs_own_stand():
    before = signal.signal(signal.SIGTSTP, signal.SIG_IGN), signal.signal(signal.SIGCONT, signal.SIG_DFL)
    try:
        with Workers(1):
            assert signal.getsignal(signal.SIGTSTP) is signal.SIG_IGN
        assert signal.getsignal(signal.SIGCONT) is signal.SIG_DFL
    finally:
        signal.signal(signal.SIGTSTP, before[0])
        signal.signal(signal.SIGCONT, before[1])


WATCHED_SLEEPER = """if True:
    import os, signal, subprocess, time
    from arena.match import clock
    from arena.system import clocks, signals

    signals.notice_suspensions()
    bot = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    while clocks.CAN_SAMPLE and not clocks.sample_tree(bot.pid).asleep:
        time.sleep(0.001)
    watch = clock.Stopwatch(bot.pid, clocks.cpu_times([bot.pid]), time.monotonic(), 0.001, 0.02)
    os.kill(os.getpid(), signal.SIGSTOP)
    watch.add(watch.sample())
    print(watch.charge())
    time.sleep(0.03)
    clock.SUSPENSION = 60  # On a busy machine, this sample may be late too.
    watch.add(watch.sample())
    print(watch.expired())
"""


@pytest.mark.parametrize("fallback", [False, True])
def test_a_short_suspension_is_not_taken_for_sleep(fallback, request):
    if fallback:
        request.getfixturevalue("wall_clock_only")
    with subprocess.Popen([sys.executable, "-c", WATCHED_SLEEPER], stdout=subprocess.PIPE, text=True) as run:
        wait_until(lambda: is_stopped(psutil.Process(run.pid)))
        time.sleep(0.05)
        run.send_signal(signal.SIGCONT)
        charged, expired_by_real_sleep = run.stdout.read().split()
    assert float(charged) < 0.02
    assert expired_by_real_sleep == "True"


@pytest.fixture
def watch_sh():
    """Time a real shell, and take samples only where the test asks for them."""
    with subprocess.Popen(["sh"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as shell:

        def do(command):
            shell.stdin.write(f"{command}; echo\n".encode())
            shell.stdout.readline()
            wait_until(lambda: clocks.sample_tree(shell.pid).asleep)

        def start(limit):
            return Stopwatch(shell.pid, clocks.cpu_times([shell.pid]), time.monotonic(), 0.001, limit)

        do(":")
        yield do, start


@pytest.mark.linux
def test_a_late_sample_counts_as_sleep_only_if_the_sleep_goes_on(watch_sh, monkeypatch):
    monkeypatch.setattr("arena.match.clock.SUSPENSION", 60)
    do, start = watch_sh
    watch = start(0.04)
    time.sleep(0.03)
    do(":")
    assert watch.sample() == pytest.approx(0.002)
    time.sleep(0.03)
    assert watch.sample() > 0.055


@pytest.mark.linux
def test_a_tick_in_a_parents_total_is_not_charged_to_a_short_child(watch_sh):
    do, start = watch_sh
    for _ in range(15):
        watch = start(1)
        watch.sample()
        do("(i=0; while [ $i -lt 500 ]; do i=$((i+1)); done); sleep 0.01")
        watch.sample()
        assert watch.charge() < 0.01


@pytest.mark.linux
def test_a_child_is_not_charged_for_its_work_in_earlier_turns():
    child = "import sys, time\nwhile time.process_time() < 0.05: pass\nprint(flush=True); sys.stdin.read()"
    command = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-S", "-c", child]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        watch = Stopwatch(shell.pid, clocks.cpu_times([shell.pid]), time.monotonic(), 0.001, 0.02)
        time.sleep(0.03)
        watch.sample()
    assert len(watch.pids) == 2
    assert watch.charge() < 0.02


def test_without_cpu_clocks_the_wall_clock_decides_and_a_run_warns_once(wall_clock_only, here):
    write_bot(here / "mine.py", turn="os.kill(os.getpid(), signal.SIGSTOP)")
    write(
        here / "t.yaml",
        "{game: tron, rounds: 1, bots: [random, {path: mine.py, limits: {turn_ms: 20, bank_ms: 0}}]}",
    )
    done = arena("run", "t.yaml", "--out", "out", "--workers", os.cpu_count() + 1)
    assert done.stderr.count("only the wall clock") == 1
    assert "Use fewer --workers" in done.stderr
    seats = [seat for seat in read_csv("out/matches.csv") if seat["bot"] == "mine"]
    assert [(seat["status"], float(seat["max_ms"]) > 20) for seat in seats] == [("timeout", True)] * 2


@pytest.mark.parametrize(
    ("can_sample", "load", "warnings"), [(False, 1.0, 0), (False, 9.0, 1), (True, 9.0, 0)]
)
def test_load_that_comes_later_is_warned_of_once(can_sample, load, warnings, monkeypatch):
    monkeypatch.setattr(clocks, "CAN_SAMPLE", can_sample)
    monkeypatch.setattr("arena.runner.load._CHECK_SECONDS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    heard = []
    watch = LoadWatch(workers=2, cores=2, warn=heard.append)
    for now in (0.0, load, load):
        monkeypatch.setattr(os, "getloadavg", lambda now=now: (now, 0, 0))
        watch.check()
    assert ["a load of 9.0 on 2 cores" in message for message in heard] == [True] * warnings
