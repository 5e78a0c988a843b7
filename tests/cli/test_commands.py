"""The installed command, as a user types it."""

import csv
import json
import os
import re
import sqlite3
from contextlib import closing

import pytest
from harness import CORRIDORS, ROOT, arena, read_csv, write, write_bot

from arena.registry import game_names


def test_a_run_reports_tables_seats_and_faults(here):
    write_bot(here / "chatty.py", turn='print("\\x1b[2J hello")')
    write_bot(here / "broken.py", turn="1 / 0")
    write(
        here / "cup.yaml",
        "game: tron\nrounds: 2\nbots: [chatty.py, broken.py, {name: '[b]|x', builtin: roomy}]",
    )
    assert arena("run", "cup.yaml", "--dry-run").stdout == "Would play 12 matches and reuse 0.\n"
    assert not (here / "results").exists()

    done = arena("run", "cup.yaml")
    assert "12/12" in done.stderr
    assert done.stderr.endswith(f"Played 12 matches and reused 0. Results are in results{os.sep}cup\n")
    for expected in ("tron: 12 matches", "Win table", "0 of 2", "Faults of broken: 8 crash", "[b]|x"):
        assert expected in done.stdout
    assert f'File "{here / "broken.py"}"' in done.stdout
    assert done.stdout.count("stray lines") == 1
    assert "\x1b" not in done.stdout
    assert arena("run", "cup.yaml", "--dry-run").stdout == "Would play 0 matches and reuse 12.\n"

    assert arena("leaderboard", "results/cup").stdout == done.stdout
    as_csv = arena("leaderboard", "results/cup", "--format", "csv", "--game", "Tron").stdout
    assert "\ufeff" + as_csv == (here / "results/cup/leaderboard.csv").read_text(encoding="utf-8")
    last = json.loads(arena("leaderboard", "results/cup", "--format", "json").stdout)[-1]
    assert (last["bot"], last["rank"], last["bound"], last["los"], last["params"]) == (
        "broken",
        3,
        "upper",
        None,
        {},
    )
    assert r"| \[b\]\|x |" in arena("leaderboard", "results/cup", "--format", "markdown").stdout


def test_play_repeats_a_match_of_a_run(here):
    write(here / "cup.yaml", "game: tron\nrounds: 1\nbots: [random, baseline]")
    arena("run", "cup.yaml", "--workers", 1)
    first, second = read_csv("results/cup/matches.csv")[:2]
    shown = arena("play", "tron", first["bot"], second["bot"], "--seed", first["seed"]).stdout
    assert f"after {first['turns']} turns" in shown
    assert re.search(rf"0 +{first['bot']} +{first['rank']} +{first['score']} +ok", shown)


def test_play_takes_params_a_map_options_and_a_limit(here):
    write_bot(here / "my bot.py", start='print(params, message["limits"]["turn_ms"], file=sys.stderr)')
    write(here / "map.txt", CORRIDORS)
    bot = "my bot.py:risk=3,Mode=a,b,list=[1,2]"
    done = arena(
        "play", "tron", bot, "random", "--map", "map.txt", "--option", "max_turns=2", "--turn-ms", "777"
    )
    assert "{'risk': 3, 'Mode': 'a,b', 'list': [1, 2]} 777" in done.stderr
    assert "after 2 turns. The turn limit was reached." in done.stdout


def test_list():
    assert "regions = baseline" in arena("list").stdout
    assert "jar_seat_bias" in arena("list", "tron").stdout


@pytest.mark.parametrize("game", game_names())
def test_every_game_lists_its_options_and_its_three_standard_bots(game):
    shown = arena("list", game).stdout
    assert [word for word in ("max_turns", "random", "baseline", "champion") if word not in shown] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run missing.yaml", "missing.yaml: cannot be read"),
        ("run wrong.yaml", "wrong.yaml, line 2: unknown key 'bot'"),
        ("run cup.yaml --out cup.yaml", "cannot be written to"),
        ("run cup.yaml --out damaged", "is damaged"),
        ("run cup.yaml --out newer", "Upgrade Arena"),
        ("leaderboard .", "holds no results"),
        ("rate cup.yaml", "player_a"),
        ("play chess random", "unknown game 'chess'"),
        ("play tron random gone.py", "there is no bot at"),
        ('play tron random:a="\\ud800"', "neither plain text nor JSON"),
        ("play tron random --option size", "KEY=VALUE"),
        ("play tron random --map cup.yaml", "cup.yaml, line 1"),
    ],
)
def test_bad_input_exits_2_with_a_message(here, arguments, words):
    write(here / "cup.yaml", "game: tron\nbots: [random, roomy]")
    write(here / "wrong.yaml", "game: tron\nbot: [random]")
    write(here / "damaged/arena.sqlite", "not a database" * 100)
    (here / "newer").mkdir()
    with closing(sqlite3.connect(here / "newer/arena.sqlite")) as store:
        store.executescript(
            "CREATE TABLE t (x); PRAGMA application_id = 0x4152454E; PRAGMA user_version = 999"
        )
    done = arena(*arguments.split(), expect=2)
    assert words in done.stderr
    assert ("Traceback" in done.stderr, done.stdout) == (False, "")


def test_rate_gives_the_published_list():
    real = ROOT.parent / "shared/statistics/real"
    if not real.exists():
        pytest.skip("the published tournament is not beside this checkout")
    output = arena("rate", real / "games.csv", "--anchor", "v1.0", "--format", "csv").stdout
    ours = {row["bot"]: float(row["elo"]) + 500 for row in csv.DictReader(output.splitlines())}
    published = {row["player"]: float(row["rating"]) for row in read_csv(real / "published_ratings.csv")}
    assert list(ours) == list(published)
    assert ours == pytest.approx(published, abs=6)


def test_the_manuals_first_bots_play(here):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/writing-a-bot.md").read_text("utf-8"), re.DOTALL
    )[:1]
    examples += re.findall(r"```python\n(.*?)```", (ROOT / "docs/protocol.md").read_text("utf-8"), re.DOTALL)[
        :1
    ]
    assert sum(map(bool, examples[0].splitlines())) <= 10
    bots = [write(here / f"bot{number}.py", text) for number, text in enumerate(examples)]
    assert len(re.findall(r"bot\d +\d +\d+ +ok", arena("play", "tron", *bots).stdout)) == 2
