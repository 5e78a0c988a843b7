"""One file over several games, and solo games."""

import json
import os
import re

import pytest
from harness import arena as command
from harness import read_csv, write

import arena

GAMES = [
    {"game": "tron", "options": {"min_side": 9, "max_side": 9}},
    {"game": "pacman", "options": {"width": 16, "height": 8, "max_turns": 200}},
]


def test_the_overall_table_averages_each_games_expected_score(here):
    results = arena.run(
        {"games": GAMES, "rounds": 3, "bots": ["random", "baseline"]}, out="out", workers=1, progress=False
    )
    board = results.leaderboard()
    assert list(board.game) == ["tron"] * 2 + ["pacman"] * 2 + ["overall"] * 2
    elo = board[board.game != "overall"].pivot(index="game", columns="bot", values="elo")
    expected = (1 / (1 + 10 ** ((elo.random - elo.baseline) / 400))).mean()
    best = results.leaderboard("overall").iloc[0]
    assert (best.bot, best.matches, best.score) == ("baseline", 12, pytest.approx(expected, abs=1e-3))
    assert best.score_low < best.score < best.score_high
    assert [row["elo"] for row in read_csv("out/leaderboard.csv")[-2:]] == ["", ""]
    assert set(results.matches("pacman").game) == {"pacman"}
    with pytest.raises(arena.InputError, match="Name one of tron, pacman"):
        results.wins()


def test_a_bot_that_misses_a_game_is_unranked_overall(here):
    games = [{**GAMES[0], "bots": ["random", "baseline", "roomy"]}, GAMES[1]]
    results = arena.run(
        {"games": games, "rounds": 1, "bots": ["random", "baseline"]}, workers=1, progress=False
    )
    overall = results.leaderboard("overall")
    assert (list(overall.bot)[-1], list(overall["rank"].isna())) == ("roomy", [False, False, True])


def test_a_run_of_several_games_ends_with_one_screen_that_hides_no_fault_or_missing_figure(here):
    def run(rounds, *bots):
        write(here / "cup.yaml", json.dumps({"games": GAMES, "rounds": rounds, "bots": ["baseline", *bots]}))
        return command("run", "cup.yaml", "--workers", 1)

    done = run(3, "random")
    lines = done.stdout.splitlines() + done.stderr.splitlines()[-3:]
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert lines[0].startswith("overall")
    assert re.search(r"(?m)^pacman +6 +0 +baseline +6-0-0 +\d+ +\d+ or more$", done.stdout)
    assert f"arena leaderboard results{os.sep}cup" in done.stdout
    assert "Win table" not in done.stdout

    write(here / "broken.py", "1 / 0")
    shown = run(1, "broken.py").stdout
    assert "Faults of broken in pacman: 2 crash" in shown
    assert "tron, pacman: No interval for baseline, broken" in shown


def test_a_solo_game_is_ranked_by_mean_score_and_counts_turn_limits(here):
    settings = {"game": "tetris", "seats": 1, "rounds": 6, "options": {"max_turns": 60, "preview": 0}}
    results = arena.run({**settings, "bots": ["random", "baseline"]}, out="out", workers=1, progress=False)
    best, worst = results.leaderboard().itertuples()
    lines = results.matches().query("bot == 'baseline'").score
    assert (best.bot, best.matches, best.score) == ("baseline", 6, pytest.approx(lines.mean(), abs=1e-3))
    half_width = 2.5706 * lines.sem()  # Student's t at 5 degrees of freedom
    assert (best.score_low, best.score_high) == pytest.approx(
        (best.score - half_width, best.score + half_width), abs=1e-3
    )
    assert (best.at_turn_limit, worst.at_turn_limit) == (6, 0)
    assert results.leaderboard().elo.isna().all()
    assert "At turn limit" in command("leaderboard", "out").stdout
