"""Runs on a real scheduler and real workers, on loopback."""

import json
import os
import shutil
import socket
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import dask
import distributed  # noqa: F401 (its defaults must be there before a test sets others)
import pytest
from harness import ARENA, CORRIDORS, processes_under, tables, wait_until, write, write_bot
from harness import arena as installed
from loopback_cluster import LoopbackCluster
from nims import BOTS, write_nim
from outside_referees import contest, write_referee
from racers import RACE_FLAGS, write_racer
from repos import commit, init
from toolbox import need

import arena
from arena.entrants.events import read_tournament
from arena.match.spec import MatchSpec
from arena.runner.backend import Backend
from arena.runner.cluster.batches import MAX_BATCH
from arena.runner.listener import Listener
from arena.runner.runner import open_runner

pytestmark = pytest.mark.usefixtures("here")

WORKER = "os.environ.get('WORKER', 'client')"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two workers, which no test may harm."""
    with LoopbackCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        for name in ("one", "two"):
            cluster.add_worker(name, DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED="False")
        cluster.await_workers()
        yield cluster


@pytest.fixture
def empty(tmp_path_factory):
    with LoopbackCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def cup(*bots, **keys):
    write(Path("map.txt"), CORRIDORS)
    return {"game": "tron", "rounds": 3, "maps": "map.txt", "bots": list(bots), **keys}


def run(tournament, cluster=None, **keys):
    out = "remote" if cluster else "local"
    return arena.run(tournament, out=out, scheduler=cluster and cluster.address, progress=False, **keys)


def lines(path):
    return path.read_text("utf-8").splitlines() if path.exists() else []


def bots_under(cluster):
    return [each for each in processes_under(cluster.folder) if "arena-" in each.info["cwd"]]


def test_results_equal_a_local_runs_while_workers_join_and_die(here, empty, capsys):
    # In its third match on the first worker it stalls, so that the kill comes in mid-match.
    stall = f"""
        note("{here.as_posix()}/played", {WORKER} + " " + os.getcwd())
        if {WORKER} == "first" and (met := met + 1) == 3:
            note("{here.as_posix()}/stalled", "")
            time.sleep(600)
        """
    write_bot(here / "made/source.py", top="met = 0", start=stall)
    log = f"open('{here.as_posix()}/built', 'a')"
    build = f"import os, shutil; print({WORKER}, file={log}); shutil.copy('source.py', 'bot.py')"
    write_bot(here / "crashes.py", turn="assert dice.random() < 0.9")
    write(here / "hand-ins/broken.py", "import no_such_module")
    write(here / "hand-ins/unbuilt/bot.yaml", "{command: ./bot, build: python -c 1/0}")
    made = {"path": "made", "build": ["python", "-c", build], "command": "python bot.py"}
    tournament = cup(made, "crashes.py", "random", "hand-ins/*", limits={"start_ms": 600_000})

    with ThreadPoolExecutor() as threads:
        running = threads.submit(run, tournament, empty)
        try:
            empty.add_worker("first")
            wait_until(lambda: (here / "stalled").exists() or running.done())
            empty.add_worker("second")
            wait_until(lambda: "second" in lines(here / "built") or running.done())
            empty.workers["first"].kill()
            remote = running.result(120)
        finally:
            if not running.done():
                empty.scheduler.kill()
    places = {line for line in lines(here / "played") if not line.startswith("client")}
    run(tournament, workers=1)

    assert tables("remote") == tables("local")
    assert set(remote.matches().status) == {"ok", "crash", "absent"}
    assert Counter(lines(here / "built")) == {"client": 1, "first": 1, "second": 1}
    assert {line.split()[0] for line in places} == {"first", "second"}
    assert all(Path(path).is_relative_to(empty.folder / name) for name, path in map(str.split, places))
    assert str(here / "crashes.py") in Path("remote/report.html").read_text("utf-8")
    assert "left out" not in capsys.readouterr().err
    wait_until(lambda: not bots_under(empty) and not list(empty.folder.glob("second/*/*/arena-*")))


def test_an_old_version_travels_with_its_modules_and_gets_the_local_verdict(here, pair, monkeypatch):
    init(here)
    write(here / "lib/style.py", "RECKLESS = False")
    write_bot(here / "mine.py", top="import style", turn="if style.RECKLESS: reply['action'] = 'N'")
    commit(here, "First")
    write(here / "lib/style.py", "RECKLESS = True")
    monkeypatch.setenv("PYTHONPATH", str(here / "lib"))
    test = ["regress", "tron", "mine.py", "--width", "quick"]
    remote = installed(*test, "--out", "remote", "--scheduler", pair.address, expect=1)
    assert "FAIL" in remote.stdout
    assert "Traceback" not in remote.stderr
    arena.regress("tron", "mine.py", width="quick", out="local", workers=1, progress=False)
    matches = [arena.load(out).matches().drop(columns=["mean_ms", "max_ms"]) for out in ("remote", "local")]
    assert matches[0].equals(matches[1])
    assert set(matches[0].status) == {"ok"}


def test_a_position_travels_with_its_matches(here, pair):
    arena.play("tron", ["random"]).position(5).save("five.json")
    tournament = {"game": "tron", "rounds": 1, "bots": ["random", "baseline"], "positions": "five.json"}
    local, remote = (run(tournament, cluster).turns().drop(columns="ms") for cluster in (None, pair))
    assert remote.equals(local)


def test_what_a_bot_reads_on_a_worker_counts_for_its_version(here, pair):
    write_bot(here / "mine.py", top=f"open({str(here)!r} + '/ne' + 't')")
    versions = []
    for weights in "112":
        write(here / "net", weights)
        versions.append(set(run(cup("mine.py", "random", rounds=1), pair).matches().version))
    assert versions[0] == versions[1] != versions[2]


def test_a_bot_has_the_environment_of_a_local_one_and_its_warnings_arrive(here, empty, monkeypatch, capsys):
    empty.add_worker("nursed", nanny=True)  # It is the nanny that sets Dask's variables.
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    write_bot(
        here / "bot.py",
        top=f"note('{here.as_posix()}/seen', json.dumps(dict(os.environ)))",
        start="reply['params'] = {}",
    )
    tournament = cup("bot.py:risk=1", "random", rounds=1)
    run(tournament, empty)
    assert "does not declare the param 'risk'" in capsys.readouterr().err
    run(tournament, workers=1)
    remote, *_, local = map(json.loads, lines(here / "seen"))
    differing = {name for name, _ in remote.items() ^ local.items() if not name.startswith("ARENA_")}
    assert differing <= {"WORKER", "XDG_CACHE_HOME", "PWD", "PYTHONPATH", "LINES", "COLUMNS"}
    assert (remote["WORKER"], remote["MKL_NUM_THREADS"]) == ("nursed", "3")


def test_the_sandbox_holds_on_a_worker(here, pair):
    need("bwrap")
    secret = write(here / "secret.txt", "")
    write_bot(here / "a.py", top=f"assert os.getcwd() == '/arena-bot' and not os.path.exists('{secret}')")
    assert set(run(cup("a.py", "random", sandbox=True, rounds=1), pair).matches().status) == {"ok"}


def test_matches_are_drawn_only_as_there_is_room(here, pair):
    (event,) = read_tournament(cup("random", {"name": "other", "builtin": "random"}), print).events
    drawn = count()
    with open_runner([event], Backend(None, pair.address), Listener(), here) as runner:
        seats = runner.seats(event)
        endless = (MatchSpec(f"m{n}", "tron", {}, CORRIDORS, n, seats) for n in drawn)
        outcomes = list(islice(runner.executor.run(endless), 1000))
    assert len({each.id for each in outcomes}) == 1000
    assert 1000 + 4 < next(drawn) <= 1000 + 2 * 2 * MAX_BATCH  # more than one match to a batch


def test_nothing_stays_on_the_workers_of_a_killed_client(here, pair):
    write_bot(here / "a.py", start=f"note('{here.as_posix()}/begun', ''); time.sleep(600)")
    write(here / "cup.yaml", "{game: tron, bots: [a.py, random], limits: {start_ms: 600000}}")
    with subprocess.Popen([*ARENA, "run", "cup.yaml", "--scheduler", pair.address]) as client:
        try:
            wait_until((here / "begun").exists)
            assert bots_under(pair)
            assert list(pair.folder.glob("*/*/*/arena-*"))
        finally:
            client.kill()
    wait_until(lambda: not bots_under(pair) and not list(pair.folder.glob("*/*/*/arena-*")))


@pytest.mark.parametrize("lack", ["program", "compiler", "package"])
def test_a_worker_without_what_a_bot_needs_is_no_fault_of_the_bot(here, pair, monkeypatch, lack):
    write(here / "tools/rare", '#!/bin/sh\nexec "$@"').chmod(0o755)
    write(here / "tools/rare.bat", "@%*")
    monkeypatch.setenv("PATH", str(here / "tools"), prepend=os.pathsep)
    write_bot(here / "a.py", start=f"if {lack == 'package'} and {WORKER} != 'client': import rare")
    keys = {
        "program": {"command": "rare python a.py"},
        "compiler": {"build": "rare python -V"},
        "package": {},
    }
    with pytest.raises(arena.ArenaError, match=r"(?s)no worker can play.*tcp://127.0.0.1.*'rare'.*Install"):
        run(cup({"path": "a.py", **keys[lack]}, "random"), pair)
    assert arena.load("remote").matches().empty


def test_one_unfit_worker_does_not_stop_the_other(here, pair, capsys):
    wait = f"while not os.path.exists('{here.as_posix()}/tried'): time.sleep(0.01)"
    write_bot(
        here / "a.py", top=f"if {WORKER} == 'one': note('{here.as_posix()}/tried', ''); import rare\n{wait}"
    )
    matches = run(cup("a.py", "random", rounds=20, limits={"start_ms": 60_000}), pair).matches()
    assert (len(matches), set(matches.status)) == (80, {"ok"})
    assert "is left out: a plays on this machine, but there it exited" in capsys.readouterr().err


def test_a_bot_that_fails_by_chance_is_charged_and_costs_no_worker(here, pair, capsys):
    once = f"if not os.path.exists('{here.as_posix()}/failed'): note('{here.as_posix()}/failed', ''); open('gone')"
    write_bot(here / "a.py", start=once)
    assert Counter(run(cup("a.py", "random"), pair, workers=1).matches().status) == {"ok": 11, "crash": 1}
    assert "left out" not in capsys.readouterr().err


def test_workers_with_another_arena_are_left_out(here, empty, capsys):
    shutil.copytree(Path(arena.__file__).parent, here / "edited/arena")
    with open(here / "edited/arena/limits.py", "a") as source:
        source.write("\n")
    for package in ("arena", "arena/runner"):
        write(here / "old" / package / "__init__.py", "")
    for name in ("edited", "old"):
        empty.add_worker(name, PYTHONPATH=str(here / name))
    empty.await_workers()
    with pytest.raises(arena.ArenaError, match="no worker can play") as refusal:
        run(cup("random", "roomy"), empty)
    said = capsys.readouterr().err + str(refusal.value)
    assert "it has no Arena, or another version" in said
    assert "it has Arena 0." in said
    assert arena.load("remote").matches().empty


def test_a_lost_scheduler_stops_the_run(here, empty):
    write(here / "cup.yaml", "{game: tron, bots: [roomy, random]}")
    command = [*ARENA, "run", "cup.yaml", "--scheduler", empty.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as client:
        assert any("Waiting for workers" in line for line in client.stderr)
        empty.scheduler.kill()
        said = client.stderr.read()
    assert client.returncode == 1
    assert "has stopped answering" in said
    assert "Traceback" not in said


def test_an_unreachable_scheduler_is_never_a_local_run(here, command, monkeypatch):
    monkeypatch.setattr("arena.runner.cluster.connection._CONNECT_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        said = command("regress", "tron", "roomy", "--against", "random", "--scheduler", address, expect=2)
    assert said.startswith(f"Error: no Dask scheduler answers at {address}")
    assert not list(here.rglob("*.sqlite"))


@pytest.mark.parametrize("address", ["", " ", "nonsense://127.0.0.1:1", "127.0.0.1:port"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(arena.InputError, match="Give one like tcp://"):
        arena.run(cup("random", "roomy"), scheduler=address)


@pytest.mark.parametrize(("file", "cause"), [(None, "none is set"), ("gone.crt", "it cannot be loaded")])
def test_tls_without_a_certificate_names_the_settings(file, cause):
    files = {f"distributed.comm.tls.{key}": file for key in ("ca-file", "client.cert", "client.key")}
    with dask.config.set(files), pytest.raises(arena.InputError, match=f"{cause}.*TLS__CLIENT__KEY"):
        arena.run(cup("random", "roomy"), scheduler="tls://127.0.0.1:1")


def test_a_tuning_ends_as_it_does_here(pair, here):
    write_racer(here)
    keys = {"params": {"x": (0.0, 10.0)}, "games": 52, "batch": 4, "map": RACE_FLAGS[1], "progress": False}
    remote = arena.tune("tron", "racer.py", out="remote", scheduler=pair.address, **keys)
    assert remote == arena.tune("tron", "racer.py", out="local", workers=1, **keys)
    assert remote.games == 52


def test_an_outside_referee_travels_and_a_worker_that_cannot_run_it_is_left_out(here, pair, capsys):
    write_referee(top=f"{WORKER} == 'one' and __import__('no_such_module')", noise=3)
    tournament = contest(rounds=6)
    run(tournament, pair)
    assert "is left out: the referee plays on this machine, but there it fails" in capsys.readouterr().err
    run(tournament)
    assert tables("remote") == tables("local")


def test_a_game_from_a_file_needs_no_copy_on_the_workers(pair):
    tournament = {"game": "nim.py", "rounds": 2, "bots": BOTS}
    for cluster in pair, None:
        write_nim({"class Nim(": "import os\nos.path.exists(__file__) and os.remove(__file__)\nclass Nim("})
        assert len(run(tournament, cluster).matches()) == 8
    assert tables("remote") == tables("local")
