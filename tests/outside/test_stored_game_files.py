"""A store names the file of its game, but opening it runs that file only on request."""

from pathlib import Path

from harness import arena, read_csv, write

from arena.pathnames import slashed

GAME = """
from arena.games.tron import Tron
open({trace!r}, "w")
class Cycles(Tron):
    pass
"""


def test_a_games_file_runs_only_when_the_user_names_it(here):
    trace = here / "it ran"
    write(game := Path("rules/cycles.py"), GAME.format(trace=str(trace)))
    write(Path("bot.py"), "print('{\"ready\": true}'); input(); input(); raise SystemExit('gave up')")
    write(Path("cup.yaml"), "{game: 'rules/cycles.py:Cycles', rounds: 1, bots: [bot.py, 'bot.py:a=1']}")
    assert "arena view results/cup --game rules/cycles.py:Cycles" in slashed(arena("run", "cup.yaml").stderr)
    match = read_csv("results/cup/matches.csv")[0]["match"]
    trace.unlink()

    assert "Add --game cycles.py:Cycles" in arena("replay", "results/cup", match).stderr
    arena("view", "results/cup", "--export", "site")
    assert "Add --game" in Path(f"site/replays/{match}.html").read_text(encoding="utf-8")
    assert "Add --game" in arena("turns", "results/cup", "--observations", expect=2).stderr
    assert "bot:a=1" in arena("leaderboard", "results/cup", "--game", f"{game}:Cycles").stdout
    assert not trace.exists()

    assert (
        '"observation"' in arena("turns", "results/cup", "--observations", "--game", f"{game}:Cycles").stdout
    )
    arena("view", "results/cup", "--export", "site", "--game", game)
    assert "<canvas" in Path(f"site/replays/{match}.html").read_text(encoding="utf-8")
    write(game, game.read_text() + "# Other rules\n")
    assert (
        "as it was then"
        in arena("replay", "results/cup", match, "--turn", 1, "--game", game, expect=2).stderr
    )
