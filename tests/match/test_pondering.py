"""CPU time between a bot's turns is noticed, and `ponder: false` prevents it."""

import shutil

import pytest
from harness import CORRIDORS, arena, read_csv, write, write_bot

SLOW = "if turn < 7:\n    time.sleep(0.06)"
LIMITS = {"turn_ms": 20, "bank_ms": 60_000}
THREAD = """
    sys.setswitchinterval(0.0005)
    threading.Thread(target=burn, args=[999], daemon=True).start()
    """
CHILD = "subprocess.Popen([sys.executable, '-c', 'while True: pass'])"
COMPILER = """
    def work():
        open("/proc/thread-self/comm", "w").write("C2 CompilerThread0")
        burn(999)
    sys.setswitchinterval(0.0005)
    threading.Thread(target=work, daemon=True).start()
    """


@pytest.mark.linux
@pytest.mark.parametrize(
    ("bot", "warned"),
    [
        ({"top": THREAD}, True),
        ({"top": CHILD}, True),
        ({"turn": "say(reply); burn(0.01); continue"}, True),
        ({"turn": "say(reply); burn(0.03 * (turn == 2)); continue"}, False),
        ({"turn": "burn(0.01)"}, False),
        ({"top": COMPILER}, False),
    ],
    ids=["a thread", "a child", "after its reply", "once", "in its turn", "a runtime's thread"],
)
def test_work_between_turns_gets_a_warning(play, seat, bot, warned):
    first, second = play(seat(**bot, **LIMITS), seat(turn=SLOW)).seats
    assert ("between its turns" in (first.warnings or {}).get("pondering", "")) == warned
    assert (first.status, second.warnings) == ("ok", None)


@pytest.mark.linux
def test_it_is_noticed_after_many_quick_turns(play, seat):
    lanes = f"30 5\n{'#' * 30}\n#1{' ' * 27}#\n{'#' * 30}\n#2{' ' * 27}#\n{'#' * 30}\n"
    late = seat(turn="time.sleep(0.06 * (15 < turn < 24))")
    record = play(
        seat(turn="say(reply); burn(0.01 * (15 < turn < 24)); continue", **LIMITS), late, map_text=lanes
    )
    assert list(record.seats[0].warnings) == ["pondering"]


@pytest.mark.linux
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("own_thread", [False, True])
def test_nodes_collector_is_no_pondering_but_a_worker_thread_is(play, seat, here, own_thread):
    script = """
        if (process.argv[2] === "True") new (require("worker_threads").Worker)("for (;;);", { eval: true });
        const kept = [];
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          for (let i = 0; i < 300000; i++) kept[i] = { i, more: [i] };
          gc(); // This leaves the main thread nothing to collect, while V8's threads sweep after the reply.
          console.log('{"ready": true, "action": "E"}');
        });
        """
    write(here / "bot.js", script)
    bot = seat(command=["node", "--expose-gc", "bot.js", str(own_thread)], **LIMITS)
    assert bool(play(bot, seat(turn=SLOW)).seats[0].warnings) == own_thread


def test_a_paused_bot_does_nothing_between_its_turns(play, seat):
    ticking = """
        def tick():
            with open("ticks", "ab", buffering=0) as file:
                while file.write(b"."):
                    time.sleep(0.001)
        threading.Thread(target=tick, daemon=True).start()
        """
    watching = """
        if turn == 2:
            time.sleep(0.05); before = os.path.getsize("ticks"); time.sleep(0.1)
            assert os.path.getsize("ticks") == before > 0
        """
    assert play(seat(top=ticking, turn="time.sleep(0.01)", ponder=False), seat(turn=watching)).faults == []


@pytest.mark.posix
def test_a_paused_tree_stands_still_between_turns_and_matches(play, seat, here):
    start = "subprocess.Popen([sys.executable, '-c', 'while True: pass'], start_new_session=True)"
    paused = seat(top=start, turn="burn(0.01)", start="note('starts', os.getpid())", ponder=False, **LIMITS)
    watching = """
        import psutil
        tree = [bot := psutil.Process(int(open("starts").readline())), *bot.children(recursive=True)]
        while [each.status() for each in tree] != ["stopped"] * 2:
            time.sleep(0.001)
        """
    for _ in range(2):
        record = play(paused, seat(turn=watching, end=watching))
        assert [(each.status, each.warnings) for each in record.seats] == [("ok", None)] * 2
    assert len(set((here / "starts").read_text().split())) == 1


@pytest.mark.linux
def test_each_command_warns_once_of_pondering_and_of_a_mistyped_param(here):
    # It rests between matches, because `check` would wait out its patience for a bot that never does.
    top = """
        def ponder():
            while playing.wait():
                pass
        playing = threading.Event()
        sys.setswitchinterval(0.0005)
        threading.Thread(target=ponder, daemon=True).start()
        """
    start = "playing.set(); reply['params'] = {'risk': 1}"
    write_bot(here / "busy.py", top=top, start=start, end="playing.clear()")
    write_bot(here / "slow.py", turn=SLOW.replace("0.06", "0.04"))
    write(here / "lanes.txt", CORRIDORS)
    cup = "game: tron\nrounds: 1\nmaps: lanes.txt\nlimits: {turn_ms: 20, bank_ms: 60000%s}\n"
    bots = "bots: ['busy.py:rsik=3', slow.py]\n"
    write(here / "cup.yaml", cup % "" + bots)
    flags = ["--map", "lanes.txt", "--turn-ms", 20, "--bank-ms", 60_000]
    for words, code in [
        (["run", "cup.yaml", "--workers", 2], 0),
        (["run", "cup.yaml"], 0),  # This one plays nothing.
        (["play", "tron", "busy.py:rsik=3", "slow.py", *flags], 0),
        (
            [
                "regress",
                "tron",
                "busy.py:rsik=3",
                "--against",
                "slow.py",
                "--max-pairs=1",
                "--workers=1",
                *flags,
            ],
            3,
        ),
        (["check", "tron", "busy.py:rsik=3", "--map", "lanes.txt", "--turn-ms", 200], 0),
    ]:
        done = arena(*words, expect=code)
        text = " ".join((done.stdout + done.stderr).split())
        assert text.count(":rsik=3 uses the CPU between its turns") == 1, text
        assert (
            text.count(":rsik=3 does not declare the param 'rsik', and may ignore it. Did you mean 'risk'?")
            == 1
        )
    assert "between its turns" in (here / "results/cup/report.html").read_text()

    before = {row["match"] for row in read_csv("results/cup/matches.csv")}
    write(here / "cup.yaml", cup % ", ponder: true" + bots)
    assert "Played 0 matches" in arena("run", "cup.yaml").stderr
    write(here / "cup.yaml", cup % ", ponder: false" + bots)
    assert "between its turns" not in arena("run", "cup.yaml", "--workers", 1).stderr
    assert before.isdisjoint(row["match"] for row in read_csv("results/cup/matches.csv"))
