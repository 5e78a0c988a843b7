"""Ratings against values computed by other programs."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from duel_tables import read_results
from tallies import add_match

from arena.stats.comparisons import compare
from arena.stats.elo import ELO_PER_UNIT
from arena.stats.fit import Fit
from arena.stats.matches import join
from arena.stats.tally import Tally

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text())
TOLERANCES = VECTORS["tolerances"]
PUBLISHED = Path(__file__).parents[2].parent / "shared/statistics/real"

needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the published tournament is not here")


def tables_with(key):
    tables = [table for table in VECTORS["tables"] if table.get(key)]
    return pytest.mark.parametrize("table", tables, ids=lambda table: table["name"])


def duels(games):
    return [
        (seed, [a, b], [1 + (score < 0.5), 1 + (score > 0.5)]) for seed, (a, b, score) in enumerate(games)
    ]


def matches_of(table):
    if "games" in table:
        return [
            (game["seed"], list(game["places"]), list(game["places"].values())) for game in table["games"]
        ]
    return duels(
        (a, b, score)
        for a, b, wins, draws, losses in table["results"]
        for score in [1] * wins + [0.5] * draws + [0] * losses
    )


def names_in(matches):
    return sorted({bot for _, bots, _ in matches for bot in bots})


def tally_of(matches):
    tally = Tally(names_in(matches))
    for seed, bots, ranks in matches:
        add_match(tally, seed, bots, ranks, [0] * len(bots))
    return tally


def standings_of(matches, anchor):
    return tally_of(matches).standings(anchor)


def fit_without_prior(matches):
    names = names_in(matches)
    evidence, _ = compare(join(tally_of(matches)._logs.values())[0], len(names))
    return names, Fit(evidence, prior_draws=0)


@tables_with("elo_with_prior")
def test_ratings(table):
    rows = standings_of(matches_of(table), table["anchor"]).rows
    elo = {row.bot: row.elo - 1500 for row in rows}
    assert elo == pytest.approx(table["elo_with_prior"], abs=TOLERANCES["table_elo_abs"])


@tables_with("groups")
def test_groups_and_core(table):
    rows = standings_of(matches_of(table), table["anchor"]).rows
    numbers = sorted({row.group for row in rows})
    assert [sorted(row.bot for row in rows if row.group == number) for number in numbers] == table["groups"]
    assert sorted(row.bot for row in rows if row.bound) == table["outside_core"]


@tables_with("elo_no_prior")
def test_ratings_without_prior(table):
    names, fit = fit_without_prior(matches_of(table))
    elo = {}
    for group in fit.groups.members:
        centre = fit.strength[names.index(table["anchor"]) if table["anchor"] else group].mean()
        elo |= {names[bot]: ELO_PER_UNIT * (fit.strength[bot] - centre) for bot in group}
    assert elo == pytest.approx(table["elo_no_prior"], abs=TOLERANCES["table_elo_abs"])


@tables_with("sandwich_se_no_prior")
def test_sandwich_without_prior(table):
    names, fit = fit_without_prior(matches_of(table))
    errors = ELO_PER_UNIT * np.sqrt(fit.squared_residuals(np.eye(len(names)) - 1 / len(names)))
    expected = table["sandwich_se_no_prior"]
    assert dict(zip(names, errors, strict=True)) == pytest.approx(expected, abs=TOLERANCES["sandwich_se_abs"])


def published_list():
    with (PUBLISHED / "published_ratings.csv").open(newline="") as file:
        return {row["player"]: row for row in csv.DictReader(file)}


@needs_published
def test_published_list():
    published = published_list()
    rows = standings_of(duels(read_results(PUBLISHED / "games.csv")), "v1.0").rows
    assert [row.bot for row in rows] == list(published)
    for row in rows:
        assert row.elo + 500 == pytest.approx(float(published[row.bot]["rating"]), abs=6)
        assert row.matches == int(published[row.bot]["games"])
        assert row.wins + row.draws / 2 == float(published[row.bot]["points"])


@needs_published
def test_published_list_without_prior_on_its_own_scale():
    names, fit = fit_without_prior(duels(read_results(PUBLISHED / "games.csv")))
    elo = 2000 + 1.008785 * ELO_PER_UNIT * (fit.strength - fit.strength[names.index("v1.0")])
    published = published_list()
    assert list(elo) == pytest.approx([float(published[name]["rating"]) for name in names], abs=1)
