import os

import pytest
from harness import CORRIDORS, ROOT, write, write_bot

from arena import InputError
from arena.config.settings import overlay
from arena.entrants.events import read_tournament
from arena.match.spec import Limits


def read(here, text, warnings=None):
    return read_tournament(write(here / "cup.yaml", text), ([] if warnings is None else warnings).append)


def limits_in(event):
    return overlay(event.entrants[0].default_limits, event.settings.limits)


def test_defaults(here):
    tournament = read(here, "game: tron\nbots: [random, champion]")
    (event,) = tournament.events
    assert (tournament.name, event.settings.seed, event.settings.rounds, event.settings.format) == (
        "cup",
        0,
        5,
        "round-robin",
    )
    assert (event.settings.on_fault, event.settings.reuse, event.entrants[0].default_limits) == (
        "last",
        True,
        Limits(10_000, 1000, 2000),
    )
    assert [(board.name, board.seats) for board in event.settings.maps] == [("random", 2)]


def test_text_stays_as_typed_and_only_json_scalars_keep_a_type(here):
    (event,) = read(
        here,
        """
        GAME: Tron
        Options: {Max_Turns: 7, jar_seat_bias: Off}
        bots:
          - {name: no, builtin: random}
          - {name: 1.10, builtin: random}
          - {name: null, builtin: random}
          - &odd
            name: 007
            builtin: random
            params: {A: 1, b: 1.5e3, c: true, d: null, e: no, f: "1", g: 007, h: [1, x]}
          - {<<: *odd, name: merged}
        """,
    ).events
    assert [entrant.name for entrant in event.entrants] == ["no", "1.10", "null", "007", "merged"]
    expected = {"A": 1, "b": 1500.0, "c": True, "d": None, "e": "no", "f": "1", "g": "007", "h": [1, "x"]}
    assert event.entrants[3].params == event.entrants[4].params == expected
    assert (event.settings.maps[0].options["max_turns"], event.settings.maps[0].options["jar_seat_bias"]) == (
        7,
        False,
    )


def test_paths_are_relative_to_the_file_and_patterns_name_bots(here):
    for path in ("class/ann.py", "class/bo b/main.py", "class/cy.py", "class/cy/bot.py", "teams/red/bot.py"):
        write_bot(here / "sub" / path)
    write(here / "sub/class/dee/notes.dat", "no bot here")
    write(here / "sub/maps/a.txt", CORRIDORS)
    (event,) = read(
        here / "sub", "game: tron\nmaps: maps/*.txt\nbots: [{path: class/*}, teams/*/bot.py]"
    ).events
    assert [entrant.name for entrant in event.entrants] == [
        "ann",
        "bo b",
        "class/cy",
        "class/cy.py",
        "dee",
        "red",
    ]
    assert [entrant.name for entrant in event.entrants if "bot.yaml" in entrant.absence] == ["dee"]
    assert [board.name for board in event.settings.maps] == ["a.txt"]


def test_the_tournament_file_overrides_bot_yaml(here):
    write_bot(here / "mine/play.py")
    write(here / "mine/bot.yaml", "command: python play.py --fast\nparams: {risk: 1, depth: 2}")
    (event,) = read(
        here,
        "game: tron\nbots: [mine/, {name: b, path: mine, command: [python, play.py], params: {risk: 3}}]",
    ).events
    assert [(e.name, e.recipe.command, e.params) for e in event.entrants] == [
        ("mine", ("python", "play.py", "--fast"), {"risk": 1, "depth": 2}),
        ("b", ("python", "play.py"), {"risk": 3, "depth": 2}),
    ]


def test_entries_of_games_override_the_shared_keys(here):
    text = """
        rounds: 2
        limits: {turn_ms: 5}
        bots: random
        games: [tron, {game: tron, name: four, seats: 4, limits: {bank_ms: 0}}]
        """
    assert [
        (e.settings.name, e.settings.rounds, e.settings.maps[0].seats, limits_in(e))
        for e in read(here, text).events
    ] == [
        ("tron", 2, 2, Limits(10_000, 5, 2000)),
        ("four", 2, 4, Limits(10_000, 5, 0)),
    ]


def test_an_unknown_param_of_a_built_in_bot_is_pointed_out(here):
    warnings = []
    (event,) = read(here, "game: tron\nbots: ['champion:node=5,depth=2']", warnings).events
    assert event.entrants[0].params == {"node": 5, "depth": 2}
    assert warnings == ["tron's champion ignores the param 'node'. Did you mean 'nodes'?"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("round: 3", "unknown key 'round'. Did you mean 'rounds'?"),
        ("Game: tron", "'game' is repeated from line 1"),
        ("rounds: many", "`rounds` must be a whole number from 1"),
        ("rounds: 0", "`rounds` must be a whole number from 1"),
        ("format: ladder", "round-robin"),
        ("format: gauntlet", "challenger: true"),
        ("seats: 5", "2 to 4 seats, not 5"),
        ("limits: {turn: 5}", "Did you mean 'turn_ms'?"),
        ("options: {max_turn: 5}", "Did you mean 'max_turns'?"),
        ("options: {max_turns: soon}", "max_turns cannot be 'soon'"),
        ("maps: nowhere/*.txt", "there is no map at"),
        ("anchor: rando", "Did you mean 'random'?"),
        ("name: a/b", "folder's name"),
        ("  - champon", "Did you mean 'champion'?"),
        ("  - random", "two bots are called 'random'"),
        ("  - {path: gone.py}", "there is no bot at"),
        ("  - {path: gone/*}", "no bot matches"),
        ("  - {name: x, command: no-such-program}", "'no-such-program' was not found"),
        ("  - {name: x, command: make && ./bot}", "without a shell"),
        ("  - {path: cup.yaml}", "Say how to start it"),
        ("  - {name: x, builtin: random, path: x.py}", "either `builtin`"),
        ("\tseed: 1", "Replace each tab"),
        ("seed:\t1", "Replace each tab"),
        ("seed:1\nrounds: 2", "no space after its colon"),
        ("\xa0\xa0- baseline\nseed: 1", "no-break"),
        ("---", "Remove the `---`"),
        ("  - baseline, champion", "Write a list as"),
        ("sandbox:", "must be true or false"),
        ("options: &loop {a: *loop}", "nested more than 64"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_fix(here, line, words):
    with pytest.raises(InputError) as refusal:
        read(here, f"game: tron\nbots:\n  - random\n{line}\n")
    assert "cup.yaml, line 4: " in str(refusal.value)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("- tron", "must be a mapping"),
        ("bots: [random]", "needs either `game` or `games`"),
        ("game: tron", "needs `bots`"),
        ("game: torn\nbots: random", "line 1: unknown game 'torn'. Did you mean 'tron'?"),
        ("games: [tron, tron]\nbots: random", "'tron' is taken"),
        ("game: tron\nbots: random\nmaps: bad.txt", "bad.txt, line 3: "),
        ("game: tron\nbots: random\nmaps: good.txt\nseats: 3", "the map is for 2 seats"),
        ("options: " + "[\n" * 5000, "nested more than 64"),
        (
            "options: {a0: &a0 [1, 1], "
            + ", ".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40))
            + "}",
            "aliases",
        ),
    ],
)
def test_a_wrong_file_is_refused(here, text, words):
    write(here / "good.txt", CORRIDORS)
    write(here / "bad.txt", CORRIDORS.replace("1 ", "1x"))
    with pytest.raises(InputError, match=words.replace("?", r"\?")):
        read(here, text)


@pytest.mark.parametrize(
    "file",
    sorted([*ROOT.glob("tournaments/*.yaml"), *ROOT.glob("benchmarks/**/*.yaml")]),
    ids=lambda file: file.name,
)
def test_our_own_tournament_files_are_sound(file):
    warnings = []
    assert read_tournament(file, warnings.append).events
    assert warnings == []


def test_no_hand_in_is_lost_or_stops_the_run(here):
    for path in ("class/random.py", "class/venv/bot.py", "class/ran/bot.py"):
        write_bot(here / path)
    for path in (
        "class/venv/pyvenv.cfg",
        "class/venv/lib/big.py",
        "class/ran/arena.sqlite",
        "class/env/pyvenv.cfg",
    ):
        write(here / path, "")
    warnings = []
    (event,) = read(here, "game: tron\nbots: [class/*, random, 'class/v*:a=1']", warnings).events
    assert [entrant.name for entrant in event.entrants] == [
        "ran",
        "class/random.py",
        "venv",
        "random",
        "venv:a=1",
    ]
    assert {entrant.recipe.files for entrant in event.entrants[0:3:2]} == {("bot.py",)}
    assert [f"class{os.sep}env is not entered" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("name", ["bot.yml", "Bot.YAML.txt"])
def test_a_misnamed_bot_file_does_not_let_the_wrong_script_play(here, name):
    for file in ("main.py", "agent.py", name):
        write(here / "mine" / file, "")
    with pytest.raises(InputError, match=f"holds {name}, which is not read. Rename it bot.yaml"):
        read(here, "game: tron\nbots: [random, mine]")
