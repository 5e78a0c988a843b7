"""Commands with an outside referee, as real processes."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import LINUX, SLEEPER, WINDOWS, processes_under, write
from outside_referees import ECHO, HEAD, SH, contest, saying, write_referee
from repos import commit, init
from toolbox import need

import arena
from arena.runner.jobs import JobError
from arena.runner.listener import Listener
from arena.runner.referee_failures import MOST_IN_A_ROW, RefereeFailures
from arena.system import commands

pytestmark = pytest.mark.usefixtures("here")
DAEMON = f"import subprocess; subprocess.Popen({SLEEPER!a}, start_new_session=True)"
SHELL = ", ".join(commands.SHELL)


def run(tournament, **keys):
    return arena.run(tournament, out="out", progress=False, **keys)


def lines(path):
    return Path(path).read_text().splitlines()


def counting(here):
    return f"open('{here.as_posix()}/calls.log', 'a').write(seed + '\\n')"


def test_a_tournament_is_rated_stored_and_shown(command):
    bottom = """
        result |= {"test_data": {"size": "3"}, "player_data": [{"said": text} for text in said]}
        open(replay + ".json", "w").write("the replay")
        print("a remark", file=sys.stderr)
        """
    write_referee(bottom=bottom)
    write(Path("broken.py"), "raise SystemExit(1)")
    results = run(contest(saying("high", 2), saying("low", 1), "broken.py"))
    assert list(results.leaderboard().bot) == ["high", "low", "broken"]
    matches = results.matches()
    assert set(matches.status[matches.bot == "broken"]) == {"error"}
    assert set(zip(matches.bot, matches.fact_size, matches.metric_said, strict=True)) >= {("low", 3, 1)}
    assert (matches.seed < 2**31).all()
    match = results.match(match_id := matches.match[0])
    assert f"play.py {matches.seed[0]} " in match.referee_log
    assert match.referee_replay == b"the replay"
    assert "a remark" in command("replay", "out", match_id)
    command("replay", "out", match_id, "--save", "saved.json")
    assert lines("saved.json") == ["the replay"]
    assert "cannot tell a repeated game" in Path("out/report.html").read_text(encoding="utf-8")
    for arguments in (
        ["turns", "out"],
        *(["replay", "out", match_id, *flag] for flag in (["--turn", 1], ["--watch"], ["--inputs", 0])),
        ["diff", "referee.yaml", "broken.py", "broken.py"],
        ["check", "referee.yaml", "broken.py"],
        ["play", "referee.yaml", "broken.py", "--watch"],
        ["play", "referee.yaml", "broken.py", "--from", "saved.json"],
    ):
        assert "outside referee, which shows Arena no moves" in command(*arguments, expect=2)


def test_what_is_played_again(here, command):
    write_referee(
        top=counting(here) + "\nUSAGE = 'java -jar engine.jar'; FOLDER = 'bots'; open('engine.jar')"
    )
    write(Path("engine.jar"), "1")
    for name in "abc":
        write(Path(f"bots/{name}{SH}"), f"{HEAD}echo 1")
    write(Path("cup.yaml"), f"game: referee.yaml\nrounds: 1\nbots: [bots/*{SH}]")

    def played(file=None, added=""):
        if file:
            write(Path(file), Path(file).read_text() + added)
        output = command("run", "cup.yaml")
        return int(output.rpartition("Played ")[2].split()[0]), output

    assert played()[0] == len(lines("calls.log")) == 6
    assert played("referee.yaml", "timeout_s: 50")[0] == 0
    assert played(f"bots/a{SH}", "0")[0] == 4
    count, output = played("engine.jar", "2")
    assert count == 6
    assert "the referee of guess has changed since the last run: engine.jar" in output


def test_a_referee_with_a_folder_to_itself_has_all_of_it_and_is_built():
    source, build = "#!/bin/sh\n$1; $2; echo seed=5", "[sh, -c, 'cat r*/s* > built; chmod +x built']"
    if WINDOWS:
        source, build = "@%1\n@%2\n@echo seed=5", """[cmd, /c, 'cd rules && copy s* "..\\built.bat"']"""
    write(Path("referee/rules/source"), source)
    keys = f"command: ./built {{bots}}\nresult: scores\nbuild: {build}"
    write(Path("referee/referee.yaml"), keys)
    matches = run(contest(saying("good", 7), saying("bad", -1), game="referee/referee.yaml")).matches()
    assert set(zip(matches.bot, matches.score, matches.status, strict=True)) == {
        ("good", 7, "ok"),
        ("bad", -1, "error"),
    }


@pytest.mark.parametrize(
    "start",
    ["run(bot.split(' '),", "run([bot],", "run(f'cd . && {bot}', shell=True,"],
    ids=["split", "file", "shell"],
)
def test_a_bots_command_works_from_any_folder_and_with_any_path(here, monkeypatch, start):
    place = here / "my contest's $HOME"
    (temporary := place / "temp files").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    ask = f"{start} cwd='/', capture_output=True, text=True).stdout"
    referee = write_referee(
        place, top="from subprocess import run", ask=ask, keys="env: {OF_REFEREE: x, a.b: x}"
    )
    code = "import os; assert 'OF_REFEREE' not in os.environ; print(open('my number').read())"
    write(place / "my bot/my main.py", code)
    write(place / "my bot/my number", "5")
    write(
        other := place / "other bot.py", "import json, os; print(json.loads(os.environ['ARENA_PARAMS'])['n'])"
    )
    match = arena.play(referee, [f"{other}:n=4", place / "my bot"])
    assert (match.result.ranks, match.faults) == ([2, 1], [])
    assert not os.path.exists(Path(match.referee_log.split("\n")[0].split()[-1]).parent.parent)


@pytest.mark.parametrize("shell", [[], commands.SHELL], ids=["plain", "shell"])
def test_a_param_reaches_its_bot_as_text(shell):
    write_referee()
    text, words = "a b&c|d;(e)^$f'é>g\\", ["python", "-S", "bot.py", "{params.text}"]
    write(Path("mine/bot.py"), f"import sys; print(int(sys.argv[1:] == [{text!a}]))")
    keys = {"command": [*shell, " ".join(words)] if shell else words, "params": {"text": text}}
    write(Path("mine/bot.yaml"), json.dumps(keys))
    write(Path(f"zero{SH}"), f"{HEAD}echo 0")
    assert arena.play("referee.yaml", ["mine", f"zero{SH}"]).result.ranks == [1, 2]


@pytest.mark.windows
def test_text_that_cmd_cannot_take_is_refused():
    write_referee()
    write(Path("mine/bot.yaml"), "command: cmd /c echo {params.text}\nparams: {text: '%PATH%'}")
    with pytest.raises(arena.ArenaError, match="would take part of '%PATH%' for a command or a variable"):
        arena.play("referee.yaml", ["mine"])


def test_imported_bots_keep_their_own_params_and_modules():
    write_referee(
        top="import runpy",
        ask="str(runpy.run_path(bot)['NUMBER'])",
        take="paths",
        bottom="result['scores'] = merits",
    )
    for name, base in ("one", 10), ("two", 20):
        write(Path(name, "helper.py"), f"BASE = {base}")
        code = "import json, os, helper\nNUMBER = helper.BASE + json.loads(os.environ['ARENA_PARAMS']).get('n', 0)"
        write(Path(name, "main.py"), code)
    assert arena.play("referee.yaml", ["one:n=1", "two"]).result.scores == [11, 20]


def test_two_versions_of_one_file_are_two_modules():
    top = "def load(bot): sys.path.insert(0, os.path.dirname(bot)); return __import__(os.path.basename(bot)[:-3])"
    write_referee(top=top, ask="str(load(bot).NUMBER)", take="paths")
    bots = [write(Path(f"v{number}/mine.py"), f"NUMBER = {number}") for number in (1, 2)]
    assert arena.play("referee.yaml", bots).result.ranks == [2, 1]


def test_any_file_is_a_bot_for_a_referee_that_takes_paths():
    write_referee(ask="open(bot).read()", take="paths")
    bots = [write(Path(f"{number} points.red"), str(number)) for number in (1, 2)]
    match = arena.play("referee.yaml", bots)
    assert match.result.ranks == [2, 1]
    assert commands.split(match.referee_log.partition("\n")[0])[-1] == str(bots[1].absolute())


def test_an_absent_bot_is_last_and_a_missing_param_costs_only_its_bot():
    write_referee(keys="seats: [2, 4]")
    write(Path("class/absent/bot.yaml"), f"command: {ECHO} {{params.n}}")
    results = run(contest(saying("high", 2), saying("low", 1), "class/*", seats=3))
    matches = results.matches()
    assert set(zip(matches.bot, matches["rank"], matches.status, strict=True)) == {
        ("high", 1, "ok"),
        ("low", 2, "ok"),
        ("absent", 3, "absent"),
    }
    with pytest.raises(arena.InputError, match=r"\{params.n\}, but it has no such param"):
        arena.play("referee.yaml", ["class/absent"])


@pytest.mark.parametrize(("on_fault", "winner"), [("last", "low"), ("rules", "high")])
def test_on_fault_decides_whether_an_error_overrules_the_ranks(on_fault, winner):
    write_referee(bottom="result['errors'] = [merit > 1 for merit in merits]")
    assert run(contest(on_fault=on_fault)).leaderboard().bot[0] == winner


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("print('{\"ranks\": [0, 1]}'); sys.exit('it broke')", "exited with code 1"),
        ("print('it broke'); sys.exit()", "printed no line of JSON"),
        (f"print('it broke'); {DAEMON}.wait()", "did not finish within 0.1 s"),
    ],
    ids=["crash", "silence", "hang"],
)
def test_a_referee_that_keeps_failing_stops_the_run_and_blames_nobody(here, failure, words):
    write_referee(top=f"{counting(here)}\n{failure}", keys="timeout_s: 0.1" if "sleep" in failure else "")
    with pytest.raises(arena.ArenaError, match=f"failed {MOST_IN_A_ROW} times in a row") as stop:
        run(contest(rounds=50))
    assert words in str(stop.value)
    assert "play.py" in str(stop.value)
    assert (
        re.search(r"\| .*it broke", str(stop.value)) or "sleep" in failure
    )  # A busy machine may be too slow.
    assert arena.load("out").matches().empty
    assert processes_under(here) == []


def test_a_failure_is_tried_again_and_one_bad_seed_costs_only_its_matches(here, command):
    calls = f"open('{here.as_posix()}/calls.log').read().split()"
    top = f"{counting(here)}\ncalls = {calls}\nassert seed != calls[0] and len(calls) != 9"
    write_referee(top=top, bottom=DAEMON)
    write(Path("cup.yaml"), str(contest(rounds=3)))
    output = command("run", "cup.yaml", expect=1)
    assert "Played 4 matches and reused 0. The referee failed in 2." in output
    assert "failed in 7 of 11 tries" in output
    assert output.count("which is not scored") == 2
    assert set(arena.load("results/cup").matches().status) == {"ok"}
    assert processes_under(here) == []


def test_failures_are_counted_and_a_bot_that_is_in_all_of_them_is_named():
    warnings = []
    listener = Listener()
    listener.warn = warnings.append
    failures = RefereeFailures("the referee", listener)
    failures.note_result()
    for number in range(MOST_IN_A_ROW - 1):
        assert failures.may_try_again(JobError(str(number), "", machine=False), ["junk", f"bot{number}"])
    with pytest.raises(arena.ArenaError, match="Every failure was in a match of junk,"):
        failures.may_try_again(JobError("last", "", machine=False), ["junk", "bot0"])
    failures.report()
    assert "failed in 7 of 8 tries. Every failure was in a match of junk," in warnings[0]


def test_a_flood_and_a_huge_replay_are_capped(capsys):
    write_referee(
        top="print('first'); print(('x' * 99 + '\\n') * 200_000); open(replay, 'w').truncate(33 << 20)",
        bottom="result = {'moves': 'm' * 40_000} | result",
    )
    write(bot := Path(f"bot{SH}"), f"{HEAD}echo 1")
    match = arena.play("referee.yaml", [bot])
    assert match.result.ranks == [1, 1]
    assert len(match.referee_log) < 70_000
    assert all(words in match.referee_log for words in ("first\n", "bytes are left out", "ranks"))
    assert match.referee_replay is None
    assert "32 MiB at most" in capsys.readouterr().err


@pytest.mark.parametrize(("moves", "has_interval"), [("None", True), ("said", False), ("seed", True)])
def test_only_moves_show_that_a_match_repeats_another(moves, has_interval):
    write_referee(bottom=f"result['moves'] = {moves}")
    board = run(contest(saying("a", 1), saying("b", 1), rounds=4)).leaderboard()
    assert board.score_low.notna().all() == has_interval


@pytest.mark.parametrize(
    "keys", [{"format": "swiss", "final": {"top": 2, "pairs": 1}}, {"format": "adaptive"}]
)
def test_formats_that_go_by_results(keys):
    write_referee()
    bots = [saying(f"bot{number}", number) for number in range(3)]
    matches = run(contest(*bots, **keys | {"rounds": 2})).matches()
    assert set(matches["rank"][matches.bot == "bot2"]) == {1}
    assert (matches.seed < 2**31).all()


@pytest.mark.parametrize("moves", ["None", "seed"])
def test_regress_catches_a_weakening_in_git(here, moves):
    need("git")
    write_referee(init(here), bottom=f"result['moves'] = {moves}")
    write(bot := Path(f"mine{SH}"), f"{HEAD}echo 2")
    commit(here, "strong")
    write(bot, f"{HEAD}echo 1")
    commit(here, "weak")
    result = arena.regress("referee.yaml", bot, f"mine{SH}@HEAD~", elo0=-200, elo1=0, progress=False)
    (test,) = result.baselines
    assert (result.verdict, result.game) == ("FAIL", "guess")
    assert test.lost[0].command.startswith(f"arena play referee.yaml mine{SH}")
    assert len(test.lost) == test.pairs
    assert any("prints no `moves`" in warning for warning in result.warnings) == (moves == "None")


@pytest.mark.not_wine("starts processes too slowly for 160 such matches")
def test_tune_sets_params_in_the_command():
    write(Path("referee/referee.yaml"), f"command: [{SHELL}, '{{bot1}} && {{bot2}}']\nresult: scores")
    write(Path("mine/bot.yaml"), f"command: {ECHO} {{params.n}}")
    tuning = arena.tune("referee/referee.yaml", "mine", params={"n": (0.0, 10.0)}, games=160, progress=False)
    assert tuning.start == {"n": 5}
    assert tuning.params["n"] > 6
    assert tuning.improved


def test_what_a_referee_cannot_take_is_refused():
    write_referee()
    shutil.copy("referee.yaml", "other.yaml")
    for keys, words in [
        ({"sandbox": True}, "sandbox cannot hold" if LINUX else "sandbox cannot"),
        ({"options": {"max_turns": 5}}, "no maps or options"),
        ({"seats": 3}, "for 2 seats"),
        ({"game": None, "games": ["referee.yaml", {"name": "b", "game": "other.yaml"}]}, "both called guess"),
    ]:
        with pytest.raises(arena.InputError, match=words):
            run(contest(**keys))
    with pytest.raises(arena.InputError, match="Give each as a path"):
        arena.play("referee.yaml", [lambda observation, seat: 1])
