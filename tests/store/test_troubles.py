"""Full disks, read-only folders, and damaged or newer stores: a clear message, and no result harmed."""

import os
import random
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from harness import ARENA, CORRIDORS, WINDOWS, read_csv, tables, write, write_bot
from harness import arena as installed
from permissions import with_mode

import arena
from arena.cli import main
from arena.entrants.events import read_tournament
from arena.store.reader import read_store
from arena.store.writer import claim_folder, write_store

CUP = "game: tron\nrounds: 12\nbots: [random, {name: other, builtin: random}]"
STORE = Path("out/arena.sqlite")
WRITERS = ["run cup.yaml --out out", "regress tron roomy --against random --out out"]
READERS = [
    "leaderboard out",
    "view out --export site",
    "view out --no-open",
    "replay out {match}",
    "run cup.yaml --out out --dry-run",
]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    arena.run(write(folder / "cup.yaml", CUP), out=folder / "out", workers=1, progress=False)
    return folder


@pytest.fixture
def command(here, finished):
    """Runs a command beside a copy of the finished run, in this process, which saves a second each time."""
    shutil.copytree(finished, here, dirs_exist_ok=True)
    match = read_csv("out/matches.csv")[0]["match"]

    def command(words, expect=0):
        done = CliRunner().invoke(main, words.format(match=match), catch_exceptions=False)
        assert done.exit_code == expect, done.output
        return done.stderr if expect else done.stdout

    return command


def alter(script):
    with closing(sqlite3.connect(STORE)) as store:
        store.executescript(script)


def overwrite(start, data):
    with STORE.open("r+b") as file:
        file.seek(start)
        file.write(data)


def wipe_root_of(table):
    with closing(sqlite3.connect(STORE)) as store:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = store.execute(query, (table,)).fetchone()
    overwrite((page - 1) * size, bytes(size))


def read_only(folder):
    return with_mode(0o555, *folder.rglob("*"), folder)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda: os.truncate(STORE, STORE.stat().st_size // 2), "is damaged"),
        (lambda: STORE.write_bytes(random.Random(0).randbytes(9000)), "is damaged"),
        (lambda: wipe_root_of("matches"), "is damaged"),
        (lambda: alter("UPDATE plan SET plan = '{\"name'"), "is damaged"),
        (lambda: alter("PRAGMA user_version = 99"), "newer Arena"),
        (lambda: alter("PRAGMA application_id = 7"), "not an Arena store"),
    ],
    ids=["truncated", "garbage", "middle", "plan", "newer", "foreign"],
)
def test_every_command_refuses_a_store_that_it_cannot_trust(command, harm, words):
    harm()
    before, exported = STORE.read_bytes(), tables("out")
    for each in WRITERS + READERS:
        message = command(each, expect=2)
        if each.startswith("regress") and "holds a tournament's results" in message:
            continue  # The plan could still be read, and that refusal comes first.
        assert f"{STORE}: " in message
        assert words in message
        assert each in WRITERS or "--" not in message
    with pytest.raises(arena.InputError, match=words):
        arena.load("out")
    assert (STORE.read_bytes(), tables("out")) == (before, exported)


def test_fresh_keeps_a_damaged_store_and_starts_again(command, here):
    wipe_root_of("replays")
    damaged = STORE.read_bytes()
    assert "--fresh" in command(WRITERS[0], expect=2)
    assert len(arena.load("out").matches()) == 48  # the tables need no replay
    command(f"{WRITERS[0]} --fresh --workers 1")
    assert [kept.read_bytes() for kept in here.glob("out/arena-*.sqlite")] == [damaged]


def test_a_bad_sector_gives_the_true_results_or_an_error(command):
    def results():
        return arena.load("out").matches().to_csv()

    true, whole, dice, refused = results(), STORE.read_bytes(), random.Random(0), 0
    for start in range(0, len(whole), 3 * 512):
        STORE.write_bytes(whole)
        overwrite(start, dice.choice([bytes(512), dice.randbytes(512)]))
        try:
            assert results() == true
        except arena.InputError:
            refused += 1
    assert 5 < refused < len(whole) / (3 * 512)


@pytest.mark.parametrize("remains", ["substr(replay, 1, 40)", "'text'", "7"])
def test_a_damaged_replay_costs_only_itself(command, remains):
    match = read_csv("out/matches.csv")[0]["match"]
    alter(
        f"UPDATE replays SET replay = {remains} WHERE match = (SELECT number FROM matches WHERE id = '{match}')"
    )
    assert f"match {match}: this replay is damaged" in command("replay out {match}", expect=1)
    command(f"replay out {read_csv('out/matches.csv')[-1]['match']}")
    assert len(arena.load("out").matches()) == 48


@pytest.mark.posix
@pytest.mark.parametrize("left", [None, (), ("-wal",), ("-wal", "-shm")], ids=str)
def test_a_read_only_folder_can_be_read_also_after_a_kill(command, here, left):
    if left is not None:
        with write_store(here / "out") as store:  # a copy of an open store is what a kill leaves
            store.cut_off((0, 10, 0))
            store.commit()
            if not left:
                store._connection.execute("PRAGMA wal_checkpoint")
            for suffix in ("", *left):
                subprocess.run(["cp", f"{STORE}{suffix}", f"killed{suffix}"], check=True)
        for suffix in ("", *left):
            os.replace(f"killed{suffix}", f"{STORE}{suffix}")
    before = STORE.read_bytes()
    with read_only(here / "out"):
        assert len(arena.load("out").matches()) == (48 if left is None else 40)
        assert "other" in command("leaderboard out")
        command("replay out {match}")
        for each in WRITERS:
            assert "out: cannot be written to: Permission denied" in command(each, expect=2)
    assert STORE.read_bytes() == before


@pytest.mark.parametrize("mode", [0, 0o444])
def test_what_may_not_be_read_is_never_called_missing(command, here, monkeypatch, mode):
    for test in ("exists", "is_file", "is_dir"):  # This is how Python 3.14 answers.
        monkeypatch.setattr(Path, test, lambda path, test=test: getattr(os.path, test.replace("_", ""))(path))
    shutil.copytree("out", "shut/out")
    write_bot(here / "shut/bot.py")
    write_bot(here / "team/bot.py")
    write(here / "team/data/weights", "")
    write(here / "all.yaml", "{game: tron, bots: [random, shut/*.py]}")
    write(here / "files.yaml", "{game: tron, bots: [random, {path: team/bot.py, files: [shut/bot.py]}]}")
    bots = [f"play tron {bot} random" for bot in ("shut", "shut/bot.py", "team")]
    with with_mode(mode, here / "shut", here / "team/data"):
        for each in (
            *(each.replace(" out", " shut/out") for each in READERS),
            *bots,
            "run all.yaml",
            "run files.yaml",
        ):
            assert "cannot be read: Permission denied" in command(each, expect=2), each


@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_a_pattern_names_the_folder_that_it_cannot_search(here, mode):
    for name in ("ada", "bob"):
        write_bot(here / "class" / name / "bot.py")
    warnings = []
    with with_mode(mode, here / "class/bob"):
        read_tournament({"game": "tron", "bots": ["random", "class/*/bot.py"]}, warnings.append)
    assert warnings == [
        f"{here}/class/bob cannot be read, so no bot in it is entered. Check its permissions."
    ]


def test_a_second_run_is_turned_away_even_with_fresh(command, here):
    before = STORE.read_bytes()
    with claim_folder(here / "out"):
        for each in WRITERS:
            assert "in use by another run" in command(f"{each} --fresh", expect=2)
    assert STORE.read_bytes() == before


def test_a_table_that_cannot_be_replaced_costs_neither_the_others_nor_a_match(command, here):
    true = tables("out")
    for name in ("wins.csv", "matches.csv"):
        (here / "out" / name).unlink()
    (here / "out/wins.csv").mkdir()
    assert f"wins.csv cannot be written: {'Access' if WINDOWS else 'Is a directory'}" in command(
        WRITERS[0], expect=1
    )
    assert read_csv("out/matches.csv", without=("mean_ms", "max_ms")) == true[2]
    assert not list(here.glob("out/.*.part"))
    (here / "out/wins.csv").rmdir()
    command(WRITERS[0])
    assert tables("out") == true


@pytest.mark.windows
@pytest.mark.parametrize("sharing", [1, 0], ids=["as Excel does", "shared with nobody"])
def test_a_table_that_is_held_open_is_written_beside_it(command, here, sharing):
    import _winapi

    write(here / "cup.yaml", CUP.replace("12", "13"))
    handle = _winapi.CreateFile(
        "out/matches.csv", _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        done = CliRunner().invoke(main, WRITERS[0], catch_exceptions=False)
    finally:
        _winapi.CloseHandle(handle)
    assert done.exit_code == 0
    assert "matches.csv is open in another program, such as Excel" in done.stderr
    assert [len(read_csv(f"out/{name}")) for name in ("matches.csv", "new-matches.csv")] == [48, 52]
    command(WRITERS[0])
    assert (len(read_csv("out/matches.csv")), (here / "out/new-matches.csv").exists()) == (52, False)


def test_a_reader_may_stop_early_and_gets_utf8_whatever_the_locale(here):
    write(here / "games.csv", "player_a,player_b,score_a\nb,Жд,1\nb,Жд,0\n")
    words, latin = (
        [*ARENA, "rate", "games.csv", "--format", "csv"],
        os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    outlet, inlet = os.pipe()
    os.close(outlet)
    unread = subprocess.Popen(words, stdout=inlet, stderr=subprocess.PIPE)
    os.close(inlet)
    table = subprocess.run(words, capture_output=True, env=latin).stdout
    assert ("Жд".encode() in table, b"\r" in table) == (True, False)
    assert (b"Error" in unread.communicate()[1], unread.returncode) == (False, 1)


@pytest.mark.posix
def test_a_run_that_runs_out_of_room_says_so_and_goes_on_later(command, here):
    import resource

    def cramp():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    (here / "small/wins.csv").mkdir(parents=True)  # a failed export must not hide the first cause
    done = installed("run", "cup.yaml", "--out", "small", "--workers", 1, expect=1, preexec_fn=cramp)
    assert done.stderr.endswith("its free space, and run again; finished matches are kept.\n")
    assert 0 < len(arena.load("small").matches()) < 48
    (here / "small/wins.csv").rmdir()
    command("run cup.yaml --out small --workers 1")
    assert tables("small") == tables("out")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_a_plain_failure():
    buffered = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    with open("/dev/full", "w") as full:
        done = subprocess.run([*ARENA, "list"], stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert done.stderr == "Error: No space left on device. Free some disk space, and run again.\n"
    assert done.returncode == 1


def test_edits_in_mid_run_change_nothing_and_readers_see_whole_matches(here):
    spoil = f"""
        import helper
        for name in ("a.py", "helper.py", "map.txt", "cup.yaml") * os.path.exists("{here.as_posix()}/armed"):
            open(os.path.join("{here.as_posix()}", name), "w").write("broken (")
        """
    write_bot(here / "a.py", start=spoil)
    write(here / "helper.py", "")
    write(here / "map.txt", CORRIDORS)
    write(here / "cup.yaml", "game: tron\nrounds: 1\nreuse: false\nmaps: map.txt\nbots: [a.py, a.py:x=1]")
    arena.run("cup.yaml", out="calm", workers=1, progress=False)
    (here / "armed").touch()
    runner = threading.Thread(target=lambda: arena.run("cup.yaml", out="out", workers=1, progress=False))
    runner.start()
    counts = []
    while runner.is_alive():
        with read_store(here / "out") as store:
            matches = list(store.current_matches(0)) if store else []
            assert all(store.replay(match.id).ending.state_hash for match in matches)
        counts.append(len(matches))
        runner.join(0.005)
    assert counts == sorted(counts)
    assert (here / "cup.yaml").read_text("utf-8") == "broken ("
    assert tables("out") == tables("calm")


@pytest.mark.parametrize("log", [pytest.param("closed", marks=pytest.mark.posix), "broken"])
def test_a_run_goes_on_without_its_log(here, log):
    write(here / "cup.yaml", "{game: tron, rounds: 1, bots: [random, baseline]}")
    outlet, inlet = os.pipe()
    os.close(outlet)
    done = subprocess.run(
        [*ARENA, "run", "cup.yaml", "--out", "out", "--workers", "1"],
        stdout=subprocess.PIPE,
        stderr=inlet,
        preexec_fn=(lambda: os.close(2)) if log == "closed" else None,
        env={key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"},
    )
    os.close(inlet)
    assert (done.returncode, len(tables("out")[2])) == (0, 4)
    assert b"baseline" in done.stdout


@pytest.mark.posix  # Windows lets nobody delete an open file.
def test_a_run_stops_when_its_store_is_deleted(here):
    write_bot(here / "a.py", start=f"os.system('rm -f {here}/out/arena.sqlite*')")
    with pytest.raises(arena.ArenaError, match="was removed or moved during the run"):
        arena.run({"game": "tron", "bots": ["a.py", "random"]}, out="out", workers=1, progress=False)
