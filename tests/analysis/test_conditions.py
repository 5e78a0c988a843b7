"""`--where`, and the facts and metrics in matches.csv."""

import io
import json
import random

import pandas as pd
import pytest
from harness import read_csv
from made_up_runs import match, seat, store_run

import arena
from arena.analysis.selection import select_matches
from arena.analysis.summary import summarise
from arena.analysis.tables import MATCHES
from arena.views.files.export import export
from arena.views.files.ownership import is_foreign


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    matches = [
        match([seat("a", 1, depth=3, both=1), seat("b", 2)], 0, width=10, kind="=1+1", wrap=True, both=1),
        match([seat("b", 1), seat("a", 2, "crash", depth=9)], 1, width=20, kind="cave", wrap=False),
        match([seat("b", 1), seat("c", 1, depth=-1.5)], 2, width=30, kind=7),
        match([seat("c", 1), seat("b", 2)], 3),
    ]
    return store_run(tmp_path_factory.mktemp("run"), tron=matches)


@pytest.fixture(scope="module")
def summary(folder):
    return summarise(folder)


@pytest.mark.parametrize(
    ("condition", "selected"),
    [
        ("width < 20", [0]),
        (" fact_width >= 20\nand map != '=maze'", [2]),
        ("10 < width <= 30", [1, 2]),
        ("width in (10, 30) or seed == 3", [0, 2, 3]),
        ("width not in [10]", [1, 2]),
        ("not width < 20", [1, 2]),
        ("not (width < 20 and seed < 3)", [1, 2, 3]),
        ("'maz' in map", [1, 3]),
        ("wrap == true", [0]),
        ("wrap == False", [1]),
        ("kind == '7'", [2]),
        ("depth == -1.5", [2]),
        ("metric_depth > turns", [0, 1]),
        ("bot == 'b' and rank == 1", [1, 2]),
        ("bot == 'b' and status == 'crash'", []),
        ("any(bot == 'b') and any(status == 'crash')", [1]),
        ("bot != 'a'", [0, 1, 2, 3]),
        ("all(bot != 'a')", [2, 3]),
        ("all(depth > 0)", [0, 1]),
        ("not any(depth > 0)", [2]),
        ("fact_both == 1 and metric_both == 1", [0]),
    ],
)
def test_what_a_condition_selects(summary, condition, selected):
    if selected:
        (event,) = select_matches(summary, None, condition).summary.events
        assert [each.seed for each in event.matches] == selected
    else:
        with pytest.raises(arena.InputError, match="none of the 4 matches"):
            select_matches(summary, None, condition)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("widht < 3", "Did you mean 'width'.*fact_width.*metric_depth"),
        ("map == maze", "no column 'maze'"),
        ("bot == a", "no column 'a'.*put quotes around text"),
        ("both == 1", "Write fact_both or metric_both"),
        ("width = 3", "cannot be read"),
        ("", "cannot be read"),
        ("width\0", "cannot be read"),
        ("width == '3'", "text with a number"),
        ("map < 3", "text with a number"),
        ("width in (1, 'a')", "numbers, or else"),
        ("width", "cannot stand"),
        ("width in 3", "cannot stand"),
        ("width == (1, 2)", "cannot stand"),
        ("width is None", "cannot stand"),
        ("width + 1 < 3", "cannot stand"),
        ("print('x') == 1", "cannot stand"),
        ("map.upper() == 'A'", "cannot stand"),
        ("any(all(rank == 1))", "cannot be nested"),
        pytest.param("not " * 60 + "width < 3", "nested more than 50", id="deep"),
        pytest.param("width" + "+1" * 900 + " < 3", "cannot", id="long sum"),
        pytest.param("(" * 900, "cannot be read", id="brackets"),
        pytest.param("1" * 10_001, "longer than", id="long"),
    ],
)
def test_a_bad_condition_is_explained(summary, condition, words):
    with pytest.raises(arena.InputError, match=words):
        select_matches(summary, None, condition)


def test_left_out_matches_and_misspelt_names_are_reported(folder):
    with pytest.warns(UserWarning, match="left out|no map") as caught:
        arena.load(folder).leaderboard(where="width > 0 and map != 'maze'")
    assert [str(each.message) for each in caught] == [
        "1 of the matches are left out for lack of fact_width: the game gave none.",
        "There is no map 'maze'. Did you mean '=maze'?",
    ]


def test_a_subset_is_rated_as_a_run_of_those_matches_alone(here, command):
    dice, games = random.Random(0), {}
    for game in ("ants", "pacman", "tron"):
        games[game] = [
            match([seat(bot, dice.randint(1, 2)) for bot in bots], seed, width=seed + 50 * (game == "ants"))
            for seed in range(8)
            for bots in ("ab", "ba", "ac", "ca", "bc", "cb")
        ]
    whole = store_run(here, **games)
    (here / "part").mkdir()
    part = store_run(here / "part", pacman=games["pacman"][:30], tron=games["tron"][:30])
    expected = arena.load(part).leaderboard()
    pd.testing.assert_frame_equal(arena.load(whole).leaderboard(where="width < 5"), expected)

    files = sorted(here.iterdir())
    output = command("leaderboard", whole, "--where", "width < 5", "--game", "overall", "--format", "json")
    notes, rows = output[: output.index("[")], json.loads(output[output.index("[") :])
    assert notes == "60 of 144 matches meet the condition: width < 5\nNo match of ants does.\n"
    assert [row["score"] for row in rows] == list(expected[expected.game == "overall"].score)
    assert "no overall table" in command(
        "leaderboard", whole, "--where", "width > 9", "--game", "overall", expect=2
    )
    assert sorted(here.iterdir()) == files


def test_facts_and_metrics_follow_the_fixed_columns(folder, summary, command):
    export(summary, folder, "")
    rows = read_csv(folder / "matches.csv")
    extras = ["fact_both", "fact_kind", "fact_width", "fact_wrap", "metric_both", "metric_depth"]
    assert list(rows[0]) == [*MATCHES, *extras]
    assert [[row[name] for name in extras] for row in rows[::2]] == [
        ["1", "'=1+1", "10", "1", "1.0", "3.0"],
        ["", "cave", "20", "0", "", ""],
        ["", "7", "30", "", "", ""],
        [""] * 6,
    ]
    frame = arena.load(folder).matches()
    assert (list(frame), frame.fact_kind[0], frame.metric_depth.sum()) == (list(rows[0]), "=1+1", 10.5)
    rated = pd.read_csv(io.StringIO(command("rate", folder / "matches.csv", "--format", "csv")))
    assert list(rated.elo) == list(arena.load(folder).leaderboard().elo)

    path = folder / "matches.csv"
    assert not is_foreign(path)
    path.write_bytes(path.read_bytes().replace(b"\n", b",remark\n"))
    assert is_foreign(path)


def test_only_the_most_used_names_get_columns(here, monkeypatch):
    monkeypatch.setattr("arena.analysis.extras._MOST_NAMES", 150)
    matches = [
        match([seat("a", 1, zeal=1), seat("b", 2, **{f"m{seed}_{n}": n for n in range(32)})], seed)
        for seed in range(10)
    ]
    results = arena.load(store_run(here, tron=matches))
    assert len(results._summary.events[0].extras.metrics) == 150
    with pytest.warns(
        UserWarning, match="only the 100 most used metrics, and lacks metric_m3_.* and 45 more"
    ):
        columns = list(results.matches())
    assert (len(columns), columns[-1]) == (len(MATCHES) + 100, "metric_zeal")
    assert "metric_m3_9" not in columns
    with pytest.warns(UserWarning, match="9 of the matches"):
        assert list(results.leaderboard(where="m3_9 == 9").matches) == [1, 1]
