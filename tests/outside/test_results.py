"""What a referee prints, and the command that it is given."""

import json

import pytest
from harness import WINDOWS, write

from arena.config.games import open_game
from arena.errors import InputError
from arena.match.outside.placeholders import bot_command, referee_command
from arena.match.outside.result import NoResultError, read_result
from arena.match.outside.values import ReportedValues


def read(text, form="json", seats=2):
    return read_result(text.encode(), form, seats)


@pytest.mark.parametrize(
    ("text", "ranks"),
    [
        ('{"ranks": [1, 0]}', [2, 1]),
        ('{"ranks": [1, 2]}', [1, 2]),
        ('turn 1\rturn 2\r{"ranks": [1, 0]}', [2, 1]),
        ('{"ranks": [0.5, 0.5], "errors": [], "other": NaN}', [1, 1]),
        ('starting\n{"ranks": [0, 1]}\n{"ranks": [1, 0]}\r\n{"done": 1}\nthe "ranks" are above\n', [2, 1]),
        ('\ufeff{\n  "ranks": [\n 1,\n 0]\n}\n', [2, 1]),
        ('[{"ranks": [0, 1]}, {"ranks": [1, 0]}, {"ranks": [1, 0]}]', [2, 1]),
    ],
)
def test_json_is_the_last_line_with_ranks_or_all_the_output(text, ranks):
    assert read(text).ranks == ranks


def test_errors_and_scores_are_as_printed_and_a_negative_score_is_no_error():
    result = read('{"ranks": [0, 1, 1], "errors": [0, true, "0"], "scores": [-1, null, 2.5]}', seats=3)
    assert (result.errors, result.scores) == ([False, True, False], [-1, 0, 2.5])
    assert read('{"ranks": [0, 1], "errors": [[], ["timeout"]]}').errors == [False, True]


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("10\n20\nseed=5\n", [10, 20]),
        ("WARNING: 3 things\n2 players joined\r\n10\r\n-1\r\n77\n", [10, -1]),
        ("1.5 0\n", [1.5, 0]),
        ("playing\r10\n20\n77\n", [10, 20]),
    ],
)
def test_scores_are_the_first_numbers(text, scores):
    result = read(text, "scores")
    assert result.scores == scores
    assert result.ranks.index(1) == scores.index(max(scores))
    assert result.errors == [score < 0 for score in scores]


@pytest.mark.parametrize(
    ("text", "form", "words"),
    [
        ("", "json", "no line of JSON"),
        ("3\n4\n", "json", "result: scores"),
        ("{'ranks': [0, 1]}", "json", "json.dumps"),
        ('Result: {"ranks": [0, 1]}', "json", "a line of its own"),
        ('{"ranks": [0, 1]}\n{"ranks": [0]}', "json", "1 `ranks` for 2 seats"),
        ('{"ranks": []}', "json", "0 `ranks`"),
        ('{"ranks": [0, 1], "errors": [1]}', "json", "1 `errors`"),
        ('{"ranks": [0, NaN]}', "json", "not finite"),
        ('{"ranks": [0, 1], "scores": [1, Infinity]}', "json", "not finite"),
        ('{"ranks": ["a", "b"]}', "json", "cannot be read"),
        ('{"ranks": ' + "[" * 5000, "json", "no line of JSON"),
        ("7\n", "scores", "1 of the 2 scores"),
        ("nan\n1\n", "scores", "not finite"),
        ('{"ranks": [0, 1]}', "scores", "result: json"),
    ],
)
def test_anything_else_is_no_result(text, form, words):
    with pytest.raises(NoResultError, match=words):
        read(text, form)


def test_one_seat_needs_a_score():
    assert read('{"ranks": [0], "scores": [7]}', seats=1).scores == [7]
    with pytest.raises(NoResultError, match="no `scores`"):
        read('{"ranks": [0]}', seats=1)


def extras(**keys):
    return ReportedValues(read(json.dumps({"ranks": [0, 1], **keys})).values, 2)


def test_psyleagues_data_become_facts_and_metrics():
    found = extras(test_data={"map-size": "12", "kind": "maze"}, player_data=[{"depth": "7.5"}, {}])
    assert (found.facts, found.metrics, found.warning) == (
        {"map_size": 12, "kind": "maze"},
        {0: {"depth": 7.5}},
        "",
    )


def test_cgarenas_attributes_are_averaged_over_turns():
    turns = [{"name": "sims", "player": 1, "turn": turn, "value": str(10 * turn)} for turn in (1, 2)]
    found = extras(attributes=[*turns, *[{"name": "size", "player": None, "turn": None, "value": "16"}] * 2])
    assert (found.facts, found.metrics) == ({"size": 16}, {1: {"sims": 15}})


@pytest.mark.parametrize(
    "bad",
    [
        {"name": "1st", "value": 1},
        {"name": "a", "value": "x" * 201},
        {"name": "a", "value": "\ud800"},
        {"name": "a", "value": [1]},
        {"name": "a", "value": 10**400},
        {"name": "a", "value": "text", "player": 0},
        {"name": "a", "value": float("nan"), "player": 0},
        {"name": "a", "value": 1, "player": 2},
    ],
)
def test_a_bad_value_is_left_out_with_a_warning(bad):
    found = extras(attributes=[bad, {"name": "good", "value": 1}])
    assert found.facts == {"good": 1}
    assert not any(found.metrics.values())
    assert "left out" in found.warning


def test_names_are_limited():
    found = extras(test_data={f"n{number}": 1 for number in range(40)})
    assert len(found.facts) == 32
    assert "32 names" in found.warning


@pytest.mark.parametrize(
    ("command", "filled"),
    [
        ("ref {seed} {bots}", "ref 5 A B"),
        (
            "ref -p1 {bot1} -p2 {bot2} -p3 {bot3} --p4={bot4} -d seed={seed} -l {replay}",
            "ref -p1 A -p2 B -d seed=5 -l R",
        ),
        ("ref -v --third={bot3} {bot1} {bot2} {bot3} --bot={bots}", "ref -v A B --bot=A --bot=B"),
    ],
)
def test_placeholders(command, filled):
    assert referee_command(command.split(), {"seed": "5", "replay": "R"}, {"bot": "AB"}) == filled.split()


def test_a_files_name_stays_text_in_a_shells_line_and_is_not_filled_in_again():
    paths = {"path": ["a b;c", "{seed}"]}
    assert referee_command(["sh", "-c", "ref {paths}", "{path2}"], {}, paths)[2:] == [
        "ref 'a b;c' '{seed}'",
        "{seed}",
    ]
    quoted = '"a b;c"' if WINDOWS else "'a b;c'"
    assert referee_command(["ref", "--first", "run {path1}"], {}, paths)[2] == f"run {quoted}"


def test_params_in_a_bots_command():
    params = {"a": 1.5, "b": "x y", "c": True}
    assert bot_command(["--a={params.a}", "{params.b}", "{params.c}", "{a}"], params) == [
        "--a=1.5",
        "x y",
        "true",
        "{a}",
    ]
    assert bot_command(["/bin/sh", "-c", "bot {params.b} | cat"], params)[2] == "bot 'x y' | cat"


@pytest.mark.windows
def test_a_param_is_quoted_for_powershell():
    assert (
        bot_command(["pwsh.exe", "-NoProfile", "-Command", "bot", "{params.a}"], {"a": "$(b)'"})[4]
        == "'$(b)'''"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seats: 2", "needs a `command`"),
        ("command: ref {seed}", "takes the bots"),
        ("command: ref {SEED} {PLAYERS}", "line 1: `command` cannot have {SEED}"),
        ("command: ref %P1% %P2%", "cannot have %P1%"),
        ("command: ref {bot0} {bot1}", "cannot have {bot0}"),
        ("command: ref {bots} {params.a}", "bot's own `command`"),
        ("command: ref '{bots}", "Check the quotes"),
        ("command: ref {bot1} {bot2}\nseats: [2, 3]", "lacks seat 3"),
        ("command: ref {bots}\nseats: [2, 4, 6]", "line 2: `seats` is a number"),
        ("command: ref {bots}\nresult: xml", "json or scores"),
        ("command: ref {bots}\ntimeout_s: 0", "`timeout_s` must be"),
        ("command: ref {bots}\ntimeout: 5", "Did you mean 'timeout_s'"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, words):
    with pytest.raises(InputError) as refusal:
        open_game(write(tmp_path / "referee.yaml", text))
    assert words in str(refusal.value)


def test_a_referee_never_hides_an_installed_game(tmp_path):
    assert open_game(write(tmp_path / "Tron.yaml", "command: ref {bots}")) == "my-tron"
