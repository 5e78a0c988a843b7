"""`memory_mb` holds for a bot's whole tree, whenever it grows. Every hog here stops by itself at 400 MB."""

import re
import subprocess
import sys

import psutil
import pytest
from harness import processes_under, wait_until, write, write_bot
from toolbox import need

import arena
from arena.match.memory import MemoryGauge
from arena.system import clocks, memory, processes

HOG = """
    kept = []
    def take(mb):
        kept.append(b"x" * (mb << 20))
    def hog():
        note("hog", os.getpid())
        for _ in range(40):
            take(10)
            time.sleep(0.005)
        time.sleep(60)
    """
HOLDS_25_MB = [sys.executable, "-Sc", "import time; kept = b'x' * (25 << 20); time.sleep(60)"]
OUTLAST_HOG = """
    import psutil
    def running(pid):
        try:
            return psutil.Process(int(pid)).status() != "zombie"
        except psutil.NoSuchProcess:
            return False
    while not (os.path.exists("hog") and (pid := open("hog").read().strip())) or running(pid):
        time.sleep(0.02)
    """


def memory_fault(record):
    (fault,) = record.faults
    assert (fault.seat, fault.status, [each.rank for each in record.seats]) == (0, "memory", [2, 1])
    held = re.match(r"held (\d+) MB .*limit of 50 MB.*`memory_mb`", fault.message)
    assert int(held[1]) > 50
    return fault


@pytest.mark.parametrize(
    ("bot", "turn"),
    [
        ({"start": "hog()"}, 0),
        ({"turn": "turn < 3 or hog()"}, 3),
        ({"turn": "turn < 8 or (take(60), time.sleep(0.02))"}, 8),
        ({"turn": f"for _ in range(3): subprocess.Popen({HOLDS_25_MB})\ntime.sleep(60)"}, 1),
    ],
)
def test_a_bot_that_holds_too_much_faults(play, seat, bot, turn):
    assert memory_fault(play(seat(top=HOG, memory_mb=50, turn_ms=30_000, **bot), seat())).turn == turn


def test_slow_growth_over_quick_turns_is_caught(play, seat):
    leaky = seat(top=HOG, turn="kept.append(b'x' * 200_000)", memory_mb=50)
    rows = ["1" + " " * 499, "#" * 500, "2" + " " * 499]
    record = play(leaky, seat(turn="time.sleep(0.001)"), map_text="\n".join(["500 3", *rows]))
    assert memory_fault(record).turn > 100


@pytest.mark.parametrize(
    "background",
    [
        "threading.Timer(0.05, hog).start()",
        pytest.param("os.fork() or (os.setsid(), time.sleep(0.05), hog())", marks=pytest.mark.posix),
        pytest.param(
            "os.fork() or (time.sleep(0.05), hog()); say(reply); os._exit(0)", marks=pytest.mark.linux
        ),
    ],
)
def test_growth_is_ended_while_the_opponent_thinks(play, seat, background):
    grower = seat(top=HOG, turn=background, memory_mb=50)
    assert memory_fault(play(grower, seat(turn=OUTLAST_HOG, turn_ms=30_000))).turn <= 2


def test_an_idle_process_that_grows_is_ended_and_replaced_with_no_fault(play, seat, here):
    seats = seat(top=HOG, end="os.path.exists('hog') or hog()", memory_mb=50), seat()
    assert play(*seats).faults == []
    wait_until(lambda: not any("bot0.py" in (each.info["cmdline"] or ()) for each in processes_under(here)))
    second = play(*seats)
    assert second.faults == []
    assert "limit of 50 MB" in second.seats[0].restart


@pytest.mark.posix
def test_pages_that_forked_children_share_count_once(play, seat):
    start = "take(40)\nfor _ in range(4): os.fork() or time.sleep(60)"
    turn = "subprocess.run('true'); time.sleep(0.02)"
    assert play(seat(top=HOG, start=start, turn=turn, memory_mb=90), seat()).faults == []


def test_address_space_that_is_only_reserved_is_free(play, seat):
    reserve = "import mmap; space = mmap.mmap(-1, 1 << 30); time.sleep(0.02)"
    assert play(seat(start=reserve, memory_mb=50), seat()).faults == []


@pytest.mark.linux
@pytest.mark.parametrize("flood", ['b"x" * 60_000', 'b"\\n" * 60_000'])
def test_a_flood_leaves_the_workers_memory_flat(play, seat, here, flood):
    peak = """
        def peak():
            status = open(f"/proc/{os.getppid()}/status").read()
            note("peaks", status.partition("VmHWM:")[2].split()[0])
        """
    turn = f"if turn == 1: peak(); [os.write(1, {flood}) for _ in range(500)]; print(); peak()"
    assert play(seat(top=peak, turn=turn, turn_ms=60_000), seat()).faults == []
    before, after = map(int, (here / "peaks").read_text().split())
    assert after - before < 15_000  # These are KiB, and 30 MB were written.


@pytest.mark.linux
def test_psutil_measures_where_there_is_no_proc(monkeypatch):
    monkeypatch.setattr(memory, "_HAS_PROC", False)
    monkeypatch.setattr(clocks, "SEES_THREADS", False)
    code = "import os, time; os.fork(); kept = b'x' * (30 << 20); print(flush=True); time.sleep(30)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as bot:
        try:
            assert bot.stdout.read(2) == b"\n\n"
            gauge = MemoryGauge(bot.pid)
            gauge.limit_mb = 55
            assert "in 2 processes" in wait_until(lambda: gauge.check() or gauge.overrun, 20)
            assert bot.wait() == -9
        finally:
            if bot.poll() is None:
                processes.kill_tree(bot.pid)


@pytest.mark.posix
@pytest.mark.parametrize(("limit_mb", "killed"), [(55, False), (25, True)])
def test_where_shares_are_kept_secret_each_process_counts_by_itself(monkeypatch, limit_mb, killed):
    """macOS tells only root which pages a process shares."""

    def deny(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "memory_full_info", deny)
    monkeypatch.setattr(memory, "_HAS_PROC", False)
    monkeypatch.setattr(clocks, "SEES_THREADS", False)
    monkeypatch.setattr("arena.match.memory._REST_FACTOR", 0)
    code = "import os; kept = b'x' * (30 << 20); os.fork(); os.write(1, b'.'); os.read(0, 1)"
    with subprocess.Popen(
        [sys.executable, "-Sc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as bot:
        bot.stdout.read(2)
        gauge = MemoryGauge(bot.pid)
        gauge.limit_mb = limit_mb
        for _ in range(3):
            gauge.check()
    assert bool(gauge.overrun) == killed


def test_the_right_bot_of_a_run_has_the_right_limit(here):
    write_bot(here / "my bot/bot.py", top=HOG, turn="hog()")
    write_bot(here / "my/bot.py", top=HOG, turn="kept or take(60); time.sleep(0.02)")
    bots = "[my bot/, {path: my/, limits: {memory_mb: 200}}]"
    settings = "game: tron\nrounds: 1\noptions: {max_turns: 1}\nlimits: {memory_mb: 50, turn_ms: 30000}"
    rows = arena.run(
        write(here / "cup.yaml", f"{settings}\nbots: {bots}"), workers=1, progress=False
    ).matches()
    assert set(zip(rows.bot, rows.status, strict=True)) == {("my bot", "memory"), ("my", "ok")}


@pytest.mark.posix
@pytest.mark.parametrize("language", ["java", "node"])
def test_java_and_node_start_within_a_small_limit(play, seat, here, language):
    """Java and Node reserve gigabytes of address space as they start."""
    write(here / "run.sh", """echo '{"ready": true}'; while read -r _; do echo '{"action": "E"}'; done""")
    node = "require('child_process').spawnSync('sh', ['run.sh'], {stdio: 'inherit'})"
    if language == "node":
        command = [need("node"), "-e", node]
    else:
        command = ["sh", "-c", f"{need('java')} -version && exec sh run.sh"]
    assert play(seat(command=command, memory_mb=100), seat()).faults == []
