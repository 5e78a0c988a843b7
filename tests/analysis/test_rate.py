"""Tables with other columns, and a run's own matches.csv. All results here are made up."""

import csv
import json
import random
import shutil

import pytest
from click.testing import CliRunner
from duel_tables import read_results
from harness import ROOT

from arena.cli import main
from arena.errors import InputError

GAMES = [("ann", "bob", 1), ("bob", "Zoë", 0.5), ("Zoë", "ann", 0)]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "games.csv").write_text(text, encoding="utf-8")
        return read_results(tmp_path / "games.csv", **options)

    return read


@pytest.fixture
def rate(tmp_path):
    def rate(text, options="", expect=0):
        (tmp_path / "games.csv").write_text(text, encoding="utf-8")
        done = CliRunner().invoke(main, ["rate", str(tmp_path / "games.csv"), *options.split()])
        assert done.exit_code == expect, done.output
        return done

    return rate


def with_results(header, *results):
    return "\n".join([header, *(f"{a},{b},{cells}" for (a, b, _), cells in zip(GAMES, results, strict=True))])


@pytest.mark.parametrize(
    ("players", "winners"),
    [
        ("p,q", ["ann", "draw", "ANN"]),
        ("model_a,model_b", ["model_a", "tie (bothbad)", "Model B"]),
        ("left,right", ["left", "tie", "right"]),
        ("right,left", ["right", "tie", "left"]),
        ("black_id,white_id", ["black", "Draw", "white"]),
        ("HomeTeam,AwayTeam", ["H", "D", "A"]),
        ("HomeTeam,AwayTeam", ["1", "X", "2"]),
        ("player_0,player_1", ["0", "0.5", "1"]),
        ("p,q", ["A", "both_bad", "B"]),
    ],
)
def test_a_winner_column_holds_names_or_sides(read, players, winners):
    assert read(with_results(f"{players},won", *winners), players=players, winner="won") == GAMES


@pytest.mark.parametrize(
    ("options", "results"),
    [
        ({"points": "x,y"}, ["10,9", "0,0", "-3,-2.5"]),
        ({"points": "x,y"}, ["2½,1½", '"0,5",0.5', "0,1e3"]),
        ({"points": "x"}, ["10-9,", "0:0,", "1 – 2,"]),
        ({"rank": "x,y"}, ["1st,2nd", "1,1", "10,9"]),
        ({"score": "y"}, [",1-0", ",1/2-1/2", ",0-1"]),
        ({"score": "x"}, ["Win,", "D,", "L,"]),
    ],
)
def test_totals_places_and_scores(read, options, results):
    assert read(with_results("White,Black,x,y", *results), players="white,black", **options) == GAMES


def test_winner_and_loser_below_a_title_and_among_notes(read):
    text = 'Tour, 2024\nLoser,Winner,note\nbob,ann,"rain,\nthen wind, too"\nann,Zoë,\n'
    assert read(text, winner="winner", loser="loser") == [("ann", "bob", 1), ("Zoë", "ann", 1)]


def test_a_first_cell_may_have_several_lines(read):
    text = 'prompt,p,q,won\n"say\nhello",ann,bob,ann\n'
    assert read(text, players="p,q", winner="won") == GAMES[:1]


def test_a_row_for_each_seat_in_any_order(read):
    text = "year,#,who,place\n1,1,ann,1\n1,2,bob,1\n2,1,Zoë,2\n1,1,bob,2\n2,1,ann,1\n1,2,Zoë,1\n"
    assert read(text, match="year,#", players="who", rank="place") == GAMES


def test_players_with_the_names_of_sides(read):
    header, options = "player_a,player_b,won\n", {"winner": "won"}
    assert read(header + "b,a,a\nc,a,c\n", **options) == [("b", "a", 0), ("c", "a", 1)]
    assert read(header + "b,a,a\nc,a,b\n", **options) == [("b", "a", 1), ("c", "a", 0)]
    with pytest.raises(InputError, match="may hold names or sides"):
        read(header + "b,a,a\na,b,a\n", **options)


REFUSED = {
    "a stranger wins": (
        "p,q,x\nann,bob,ann\nann,bob,cy",
        "--players p,q --winner x",
        "line 3: the winner 'cy'",
    ),
    "names among sides": (
        "p,q,x\nann,bob,a\nann,bob,b\nann,bob,ann",
        "--players p,q --winner x",
        "not a side",
    ),
    "a sign": ("p,q,x\nann,bob,1\nann,bob,-1", "--players p,q --winner x", "line 3: the winner '-1'"),
    "no winner": ("p,q,x\nann,bob,", "--players p,q --winner x", "line 2: x is missing"),
    "not played": ("p,q,x,y\nann,bob,NA,NA", "--players p,q --points x,y", "--skip-invalid leaves out"),
    "thousands": ('p,q,x,y\nann,bob,"1,200",900', "--players p,q --points x,y", "mark between thousands"),
    "German thousands": (
        "p;q;x;y\nann;bob;1.200;900",
        "--players p,q --points x,y",
        "mark between thousands",
    ),
    "goals as a score": ("p,q,x\nann,bob,3", "--players p,q --score x", "use --points"),
    "a lone seat": ("m,p,x\n1,a,1\n1,b,2\n2,a,1", "--match m --players p --rank x", "line 4: no other row"),
    "matches run together": ("m,p,x\n1,a,1\n1,b,2\n1,a,1", "--match m --players p --rank x", "has 'a' twice"),
    "a crowd": (
        "m,p,x\n" + "".join(f"1,{n},{n}\n" for n in range(201)),
        "--match m --players p --rank x",
        "over 200 players",
    ),
    "two results": ("p,q,x,y", "--players p,q --winner x --score y", "does not describe a table"),
    "one player": ("p,q,x,y", "--players p --points x", "does not describe a table"),
    "a loser alone": ("p,q,x,y", "--loser p", "does not describe a table"),
    "one column twice": ("p,q,x,y", "--players p,q --points x,X", "is named twice"),
    "a mistyped column": (
        "p,q,x,y",
        "--players p,q --score z",
        "lacks z. The columns found are 'p', 'q', 'x', 'y'.",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_with_its_cause(rate, case):
    text, options, words = REFUSED[case]
    assert words in rate(text, options, expect=2).stderr


@pytest.mark.parametrize("title", ["", "Season 3\n\n", "Season 3;;\n", "sep=;\n"])
def test_a_refusal_lists_the_columns_and_the_options(rate, title):
    message = rate(title + "left;right;winner\nann;bob, jr;left\n", expect=2).stderr
    assert "The columns found are 'left', 'right', 'winner'." in message
    assert all(option in message for option in ("--players", "--winner", "--loser", "--points", "--match"))


def test_skipped_rows_are_counted(rate):
    done = rate(
        "p,q,x\na,b,1-0\na,b,*\na,a,1-0\na,b,\n", "--players p,q --score x --skip-invalid --format json"
    )
    assert [row["matches"] for row in json.loads(done.stdout)] == [1, 1]
    assert "Invalid rows left out: 3. The first is line 3: '*'" in done.stderr


def test_wide_and_long_free_for_alls_agree_and_large_totals_stay_apart(rate):
    big = 10**9
    wide = rate(
        f"p,q,r,x,y,z\na,b,c,{big + 2},{big + 1},{big}", "--players p,q,r --points x,y,z --format csv"
    )
    long = rate("m,p,x\n1,c,3\n1,a,1\n1,b,2", "--match m --players p --rank x --format csv")
    assert wide.stdout == long.stdout
    assert [row["score"] for row in csv.DictReader(wide.stdout.splitlines())] == ["1.0", "0.5", "0.0"]


def test_games_on_one_seed_are_one_observation(rate):
    text = "player_a,player_b,score_a,opening\n" + "".join(f"a,b,{n % 2},{n}\n" * 10 for n in range(8))
    apart, together = (
        json.loads(rate(text, f"--format json {more}").stdout)[0] for more in ("", "--seed opening")
    )
    assert together["elo_high"] - 1500 > 2 * (apart["elo_high"] - 1500)


def test_every_format_shows_a_bound_and_a_provisional_bot(rate):
    text = "player_a,player_b,score_a\n" + "a,b,1\nb,a,1\ntop,a,1\n" * 20 + "visitor,top,1\n"
    rows = list(csv.DictReader(rate(text, "--format csv").stdout.splitlines()))
    assert [(row["bot"], row["rank"], row["provisional"]) for row in rows[::3]] == [
        ("top", "1", "0"),
        ("visitor", "", "1"),
    ]
    low, high = float(rows[0]["elo_low"]), float(rows[0]["elo_high"])
    table, markdown = rate(text).stdout, rate(text, "--format markdown").stdout
    assert f"{low:.0f} or more" in table
    assert ("≥" in table, f"{high:.0f}" in table, "visitor (provisional)" in table) == (False, False, True)
    assert (str(low) in markdown, str(high) in markdown, markdown.endswith("| yes |\n")) == (
        True,
        False,
        True,
    )
    assert " fixed " in rate(text, "--anchor a").stdout


OWN_HEADER = "match,game,map,seed,seat,bot,version,rank,score,status,turns,reason,mean_ms,max_ms\n"


@pytest.mark.parametrize("run", ["faults", "plain"])
def test_a_runs_matches_give_its_leaderboard(rate, tmp_path, run):
    def figures(done):
        return [row | {"version": "", "params": "", "note": ""} for row in json.loads(done.stdout)]

    folder = shutil.copytree(ROOT / "tests/release/first" / run, tmp_path / run)
    header, *lines = (folder / "matches.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    expected = figures(CliRunner().invoke(main, ["leaderboard", str(folder), "--format", "json"]))
    assert figures(rate(header + "".join(lines), "--format json")) == expected
    random.Random(0).shuffle(lines)
    shuffled = figures(rate(header + "".join(lines), "--format json"))
    assert sorted(shuffled, key=str) == sorted(expected, key=str)


def test_own_matches_that_end_alike_on_a_map_file_count_once(rate):
    rows = "m{0},tron,{1},{0},0,'=a,v,1,9,ok,9,crash,,\nm{0},tron,{1},{0},1,b,v,2,8,ok,9,crash,,\n"
    fixed, generated = (
        OWN_HEADER + "".join(rows.format(n, name) for n in range(9)) for name in ("m.txt", "random")
    )
    assert "8 of the matches repeated others" in rate(fixed).stdout
    assert "or more" in rate(generated, "--anchor b").stdout
    assert json.loads(rate(generated, "--format json").stdout)[0]["bot"] == "=a"
    assert (
        "line 2: the match 'm0' lacks a seat" in rate(fixed.replace(",0,'=a", ",2,'=a", 1), expect=2).stderr
    )


def test_own_solo_matches_are_ranked_by_score(rate):
    rows = (
        f"m{bot}{n},tetris,random,{n},0,{bot},v,1,{n * lines},ok,9,over,,\n"
        for bot, lines in [("a", 1), ("b", 2)]
        for n in range(3)
    )
    best = json.loads(rate(OWN_HEADER + "".join(rows), "--format json").stdout)[0]
    assert (best["bot"], best["elo"], best["score"]) == ("b", None, 2)
