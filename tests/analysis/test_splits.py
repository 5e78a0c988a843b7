"""`--by`. A split's figures are held against the leaderboard's, whose intervals have tests of their own."""

import json
import random
import shutil
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, read_csv
from made_up_runs import match, seat, store_run

import arena
from arena.analysis.grouping import ColumnValues, Grouping
from arena.analysis.played import PlayedMatch
from arena.analysis.summary import summarise
from arena.match.replay import create_game
from arena.store.writer import write_store
from arena.views.files.export import export
from arena.views.html.report import PageContext
from arena.views.html.site import Site

FIGURES = ["matches", "score", "score_low", "score_high"]
LINE_UPS = {
    "duels": list(permutations("abc", 2)),
    "mixed": [*permutations("abc", 2), "aabc", "cbab", "aaaa"],
    "solo": "abc",
}


@pytest.mark.parametrize("kind", LINE_UPS)
def test_each_part_has_the_figures_of_a_leaderboard_of_its_matches(here, kind):
    """A third of the seeds repeat an earlier start, where `a` and `b` always play alike."""
    matches = []
    for seed in range(18):
        for bots in LINE_UPS[kind]:
            start, varies = seed % 12, "c" in bots
            dice = random.Random(f"{seed if varies else start}{bots}")
            seats = [seat(bot, dice.randint(1, 3), score=dice.randrange(99)) for bot in bots]
            matches.append(match(seats, seed, start=start, moves=seed * varies, size=start % 3))
    results = arena.load(store_run(here, tron=matches))
    assert results._summary.events[0].standings.duplicates
    for column, values in {"size": [0, 1, 2], "map": ["=maze", "open"]}.items():
        split = results.split(column)
        assert list(split[split.bot == "a"].value) == list(map(str, values))
        for value in values:
            expected = results.leaderboard(where=f"{column} == {value!r}").set_index("bot").sort_index()
            part = split[split.value == str(value)].set_index("bot").sort_index()
            assert part.score_low.notna().all()
            pd.testing.assert_frame_equal(part[FIGURES], expected[FIGURES])


def test_seats_and_a_bots_own_metrics(here, command):
    matches = [
        match([seat("a", 1 + (n < 6), depth=n), seat("b", 2 - (n < 6), depth=n * 100 + 0.5)], n, same=1)
        for n in range(12)
    ]
    matches += [match([seat("a", 1), seat("c", 2), seat("a", 3)], 12)]
    results = arena.load(store_run(here, tron=matches))
    by_seat = results.split("seat").query("bot == 'a'")
    assert by_seat[["value", "matches", "score"]].values.tolist() == [
        ["0 of 2", 12, 0.5],
        ["0 of 3", 1, 1],
        ["2 of 3", 1, 0],
    ]
    with pytest.warns(UserWarning, match="never have metric_depth, and are left out: c"):
        by_depth = results.split("depth").set_index("bot")
    assert by_depth.loc["a", ["value", "matches", "score"]].values.tolist() == [
        ["0 to 2", 3, 0],
        ["3 to 5", 3, 0],
        ["6 to 8", 3, 1],
        ["9 to 11", 3, 1],
        ["(unknown)", 1, 0.5],
    ]
    assert list(by_depth.loc["b"].value) == [
        "under 300",
        "300 to under 600",
        "600 to under 900",
        "900 or more",
    ]

    text = command("leaderboard", here, "--by", "same")
    assert "(unknown) is the matches without fact_same: the game gave none." in text
    assert "50.0%" in text.partition("share of the points by same")[2]
    assert "A score without an interval has too few distinct seeds" in text
    assert "without an interval" not in command("leaderboard", here, "--by", "same", "--where", "seed < 12")
    assert "without an interval" in Site(here, private=False).bot_page("a", PageContext())
    with pytest.raises(arena.InputError, match="one column"):
        results.split(["same", "seat"])
    words = ["leaderboard", here, "--by", "map", "--format"]
    assert "tron,a,map,'=maze,,,6,0.5," in command(*words, "csv")
    assert "| tron | a | map | =maze | 6 | 0.5 |" in command(*words, "markdown")
    rows = json.loads(command(*words, "json", "--where", "seed < 2").partition("\n")[2])
    assert [(row["bot"], row["matches"], row["score_low"]) for row in rows[:2]] == [("b", 1, None)] * 2
    assert "Did you mean 'depth'" in command("leaderboard", here, "--by", "dept", expect=2)
    assert "none of these" in command("leaderboard", here, "--by", "depth", "--where", "seed == 12", expect=2)


def grouped(values):
    grouping = Grouping(ColumnValues("x", float), values := np.array(values, float))
    return grouping.labels[:-1], grouping.places(values)


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([3, 1, 2, 1 / 3, 5], ["0.333333", "1", "2", "3", "5"]),
        (range(-50, 50), ["-50 to -21", "-20 to -1", "0 to 29", "30 to 49"]),
        (np.repeat(range(15, 22), [9, 8, 2, 6, 6, 4, 5]), ["15", "16 to 17", "18 to 19", "20 to 21"]),
        ([0] * 90 + [*range(1, 11)], ["0", "1 to 10"]),
        ([*range(10)] + [10] * 90, ["0 to 9", "10"]),
        (np.arange(100) / 700, ["under 0.04", "0.04 to under 0.08", "0.08 to under 0.1", "0.1 or more"]),
    ],
)
def test_ranges_are_few_and_round(values, labels):
    assert [label.text for label in grouped(values)[0]] == labels


def test_every_number_falls_in_the_range_that_its_label_gives():
    dice = np.random.default_rng(0)
    for _ in range(200):
        pool = dice.normal(size=dice.integers(1, 30)) * 10.0 ** dice.integers(-20, 20)
        values = dice.choice(pool, 60, p=dice.dirichlet([0.3] * len(pool)))
        labels, places = grouped(values)
        assert len(labels) <= 5
        ends = [(values[places == at].min(), values[places == at].max()) for at in range(len(labels))]
        assert ends == [(label.least, label.most) for label in labels]


@pytest.fixture
def old_run(here):
    shutil.copy(ROOT / "tests/release/first/plain/arena.sqlite", here)
    return here


@pytest.mark.parametrize("migrated", [False, True])
def test_the_facts_of_the_first_releases_matches_are_worked_out(old_run, migrated):
    if migrated:
        with write_store(old_run):
            pass
    export(summarise(old_run), old_run, "")
    for row in read_csv(old_run / "matches.csv")[::3]:
        facts = create_game(PlayedMatch.load(old_run, row["match"]).replay.start).facts()
        cells = {name[5:]: float(cell) for name, cell in row.items() if name.startswith("fact_") and cell}
        assert cells == facts != {}
    assert arena.load(old_run).split("width").matches.sum() == 60


def test_too_many_old_starts_are_worked_out_only_when_asked_for(old_run, monkeypatch):
    monkeypatch.setattr("arena.views.files.export.FEW_STARTS", 0)
    monkeypatch.setattr("arena.views.html.splits.FEW_STARTS", 0)
    export(summary := summarise(old_run), old_run, "")
    assert "fact_" not in (old_run / "matches.csv").read_text()
    bot = summary.events[0].plan.bots[0].name
    assert "only on request" in Site(old_run, private=True).bot_page(bot, PageContext())
    assert arena.Results(summary, old_run).matches().fact_width.notna().all()
    assert not any(event.extras.old.problem for event in summary.events)


def test_an_old_start_that_cannot_be_set_up_again_gets_no_facts(old_run, monkeypatch):
    monkeypatch.setattr("arena.games.tron.rules.Tron.integer_state", lambda _: [])
    results = arena.load(old_run)
    assert results.matches().query("game == 'tron'").fact_width.isna().all()
    with pytest.warns(
        UserWarning, match="6 of the matches are left out .* stored without facts.* tron has changed"
    ):
        assert "tron" not in set(results.leaderboard(where="width > 0").game)
