"""Whole runs: what is played, what is reused, and what comes out."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import psutil
import pytest
from console import OWN_CONSOLE
from harness import (
    ARENA,
    CORRIDORS,
    WINDOWS,
    processes_under,
    read_csv,
    tables,
    venv_python,
    wait_until,
    write,
    write_bot,
)
from harness import arena as command
from killing import send_signal

import arena
from arena.store.reader import read_store


@pytest.fixture
def play(here, capsys):
    """Runs a Tron tournament into `out`, and returns its closing line."""

    def play(out="out", workers=1, fresh=False, **settings):
        arena.run({"game": "tron", "rounds": 2} | settings, out=out, workers=workers, fresh=fresh)
        return capsys.readouterr().err.splitlines()[-1].partition(". Results")[0]

    return play


def test_only_what_is_new_or_changed_is_played(here, play):
    write_bot(here / "a.py", top="import helper")
    write_bot(here / "b.py")
    write(here / "helper.py", "x = 1")
    bots = ["a.py", "b.py", "random"]
    assert play(bots=bots) == "Played 12 matches and reused 0"
    first = tables("out")
    assert play(bots=bots) == "Played 0 matches and reused 12"
    write(here / "helper.py", "x = 2")
    assert play(bots=bots) == "Played 8 matches and reused 4"
    assert len(read_csv("out/matches.csv")) == 24
    assert play(bots=bots, rounds=3) == "Played 6 matches and reused 12"
    assert play(bots=[*bots, "roomy"], rounds=1) == "Played 6 matches and reused 6"
    write(here / "helper.py", "x = 1")
    assert play(bots=bots) == "Played 0 matches and reused 12"
    assert tables("out") == first
    assert play(bots=bots, rounds=1) == "Played 0 matches and reused 6"
    assert play(bots=bots) == "Played 0 matches and reused 12"
    challenger = {"path": "a.py", "challenger": True}
    assert play(bots=[challenger, *bots[1:]], format="gauntlet") == "Played 0 matches and reused 8"


def test_fresh_plays_again_and_keeps_the_old_store(here, play):
    play(bots=["random", "roomy"])
    old = (here / "out/arena.sqlite").read_bytes()
    assert play(bots=["random", "roomy"], fresh=True) == "Played 4 matches and reused 0"
    assert [kept.read_bytes() for kept in here.glob("out/arena-*.sqlite")] == [old]


@pytest.mark.parametrize("seats", [2, 3])
def test_one_worker_and_three_give_the_same_tables(play, seats):
    for workers in (1, 3):
        play(
            f"out{workers}",
            workers,
            bots=["random", "roomy", "baseline"],
            seats=seats,
            rounds=3,
            options={"max_side": 15},
        )
    assert tables("out1") == tables("out3")


@pytest.mark.parametrize(("number", "code"), [("SIGINT", 130), ("SIGKILL", 15 if WINDOWS else -9)])
def test_an_interrupted_run_and_a_rerun_equal_an_unbroken_run(here, play, number, code):
    gate = f"""
        note("{here.as_posix()}/starts", "")
        while os.path.exists("{here.as_posix()}/gate") and os.path.getsize("{here.as_posix()}/starts") > 8:
            time.sleep(0.01)
        """
    write_bot(here / "gated.py", start=gate)
    write(here / "cup.yaml", "game: tron\nrounds: 10\nlimits: {start_ms: 99000}\nbots: [gated.py, random]")
    (here / "gate").touch()
    runner = subprocess.Popen(
        [*ARENA, "run", "cup.yaml", "--out", "out", "--workers", "2"], stderr=subprocess.PIPE, **OWN_CONSOLE
    )
    wait_until(lambda: (here / "starts").exists() and (here / "starts").stat().st_size >= 10)
    wait_until(lambda: len(arena.load("out").matches()) == 16)
    assert "in use by another run" in command("run", "cup.yaml", "--out", "out", expect=2).stderr
    send_signal(psutil.Process(runner.pid), number)
    messages = runner.communicate()[1].decode()
    assert runner.returncode == code
    if number == "SIGINT":
        assert "Stopped. Played 8 matches" in messages
        assert len(read_csv("out/matches.csv")) == 16
    wait_until(lambda: not processes_under(here))
    (here / "gate").unlink()
    assert "Played 12 matches and reused 8" in command("run", "cup.yaml", "--out", "out").stderr
    arena.run("cup.yaml", out="unbroken", workers=1)
    assert tables("out") == tables("unbroken")


@pytest.mark.parametrize("victim", [0, 1], ids=["worker", "keeper"])
def test_a_dead_worker_is_no_bots_fault(here, play, victim):
    once = f"""
        if not os.path.exists("{here.as_posix()}/done"):
            note("{here.as_posix()}/done", ""); import psutil
            [each for each in psutil.Process().parents()[:4] if "-m" in each.cmdline()][{victim}].kill()
            time.sleep(99)
        """
    write_bot(here / "a.py", turn=once)
    assert play(bots=["a.py", "random"], limits={"turn_ms": 99_000}) == "Played 4 matches and reused 0"
    assert {row["status"] for row in read_csv("out/matches.csv")} == {"ok"}
    assert processes_under(here) == []


def test_a_bot_plays_from_a_copy(here, play):
    write_bot(here / "a.py", start=f'note("{here.as_posix()}/a.py", "broken ("); note("scratch.txt", "")')
    play(bots=["a.py", "random"], reuse=False)
    assert {row["status"] for row in read_csv("out/matches.csv")} == {"ok"}
    assert not list(here.rglob("scratch.txt"))


def test_a_version_is_built_once(here, play):
    write_bot(here / "mine/source.txt")
    make = f"import shutil; shutil.copy('source.txt', 'bot.py'); print(file=open('{here.as_posix()}/builds', 'a'))"
    write(here / "mine/bot.yaml", f'build: [python, -c, "{make}"]\ncommand: python bot.py')
    bots = ["mine", "mine:risk=2"]
    play(bots=bots)
    play(bots=bots, rounds=3)
    assert ((here / "builds").read_text(), (here / "mine/bot.py").exists()) == ("\n", False)
    write_bot(here / "mine/source.txt", top="edited = True")
    play(bots=bots)
    assert (here / "builds").read_text() == "\n\n"
    assert {row["status"] for row in read_csv("out/matches.csv")} == {"ok"}


def test_a_failed_build_stops_the_run_unless_a_pattern_found_the_bot(here, play):
    write_bot(here / "class/ann/bot.py")
    probe = f"import os; os._exit(not os.path.exists('{here.as_posix()}/compiler'))"
    write(here / "class/ann/bot.yaml", f"build: [python, -c, \"print('no compiler'); {probe}\"]")
    with pytest.raises(arena.InputError, match=r"ann: its build.*exited with code 1\nno compiler"):
        play(bots=["class/ann", "random"])
    assert not (here / "out/arena.sqlite").exists()
    play(bots=["class/*", "random"])
    row = read_csv("out/leaderboard.csv")[1]
    assert (row["bot"], row["faults"], row["note"][:17]) == ("ann", "4", "absent: its build")
    write(here / "cup.yaml", "game: tron\nrounds: 2\nbots: [class/*, random]")
    assert (
        command("run", "cup.yaml", "--out", "out", "--dry-run").stdout
        == "Would play 0 matches and reuse 4.\n"
    )
    (here / "compiler").touch()
    assert play(bots=["class/*", "random"]) == "Played 4 matches and reused 0"


def test_another_interpreter_finds_the_sdk(here, play):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    write(here / "a.py", "import sys\nfrom arena import sdk\nassert sys.prefix[-4:] in ('/env', '\\\\env')\n"
          "class A(sdk.Bot):\n  def act(self, _): return 'N'\nsdk.run(A)")  # fmt: skip
    play(bots=[{"path": "a.py", "python": venv_python("env")}, "random"])
    assert {row["status"] for row in read_csv("out/matches.csv")} == {"ok"}


def test_deterministic_bots_on_one_map_earn_no_interval(here, play):
    write(here / "map.txt", CORRIDORS)
    play(bots=[write_bot(here / "a.py"), write_bot(here / "b.py")], maps="map.txt", rounds=30)
    assert [(row["matches"], row["elo"], row["elo_low"]) for row in read_csv("out/leaderboard.csv")] == [
        ("60", "1500.0", "")
    ] * 2


def test_the_tables_and_the_store(here):
    bots = [{"name": "=cmd|x", "builtin": "random"}, {"name": 'Zoë, "Z"', "builtin": "baseline"}]
    settings = {"game": "tron", "rounds": 4, "bots": bots, "anchor": "=cmd|x", "name": "cup"}
    results = arena.run(settings, workers=1, progress=False)
    folder = here / "results/cup"
    board = results.leaderboard()
    promised = (
        "game rank bot version elo elo_low elo_high bound los matches wins draws losses "
        "score score_low score_high faults params"
    )
    assert list(board.columns[:18]) == promised.split()
    assert list(board.bot) == ['Zoë, "Z"', "=cmd|x"]
    assert board.elo[1] == 1500
    assert (
        results.wins("tron").loc['Zoë, "Z"', "=cmd|x"]
        == board.score[0]
        == (board.wins[0] + board.draws[0] / 2) / 8
    )
    assert " ".join(results.matches().columns) == (
        "match game map seed seat bot version rank score status turns reason mean_ms max_ms "
        "fact_cells fact_height fact_players fact_start_distance fact_wall_share fact_width"
    )
    assert list(pd.read_csv(folder / "wins.csv").columns[:7]) == [
        "game",
        "bot",
        "opponent",
        "wins",
        "draws",
        "losses",
        "score",
    ]
    assert list(pd.read_csv(folder / "leaderboard.csv").bot) == ['Zoë, "Z"', "'=cmd|x"]
    assert list(pd.read_csv(folder / "matches.csv").seed) == list(results.matches().seed)
    assert all(file.read_bytes().startswith(b"\xef\xbb\xbf") for file in folder.glob("*.csv"))

    (here / "moved").mkdir()
    shutil.copy(folder / "arena.sqlite", here / "moved")
    pd.testing.assert_frame_equal(arena.load("moved").leaderboard(), board)
    assert [file.name for file in (here / "moved").iterdir()] == ["arena.sqlite"]
    with closing(sqlite3.connect(folder / "arena.sqlite")) as store:
        assert [
            store.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "journal_mode")
        ] == [3, "delete"]
    with read_store(folder) as store:
        for row in results.matches().itertuples():
            assert list(store.replay(row.match).positions())[-1].result().ranks[row.seat] == row.rank

    arena.run(settings | {"rounds": 1}, progress=False)
    assert len(results.matches()) == 16


def test_a_script_needs_no_main_guard_and_may_have_its_own_bots_and_games(here):
    for name in ("bots/__init__.py", "games/__init__.py"):
        write(here / name, "mine = True")
    write_bot(here / "bots/mine.py")
    script = """
        import arena, bots, games
        for _ in range(2):
            results = arena.run({"game": "tron", "rounds": 1, "bots": ["bots/mine.py", "baseline"]})
        print(bots.mine, games.mine, len(results.matches()), results.leaderboard().faults.sum())
        """
    done = subprocess.run([sys.executable, write(here / "script.py", script)], capture_output=True, text=True)
    assert done.stdout == "True True 4 0\n", done.stderr


def test_the_light_imports_stay_light():
    modules = "arena, arena.sdk, arena.cli, arena.runner.keeper, arena.runner.worker"
    heavy = "{'numpy', 'pandas', 'scipy'}"
    script = f"import sys, {modules}; arena.make_game('tron'); print({heavy} & sys.modules.keys())"
    assert (
        subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True).stdout
        == "set()\n"
    )
