import pytest
from harness import read_csv
from racers import RACE_FLAGS, write_racer

import arena

pytestmark = pytest.mark.usefixtures("here")


def run(*bots):
    cup = {"game": "tron", "rounds": 1, "maps": RACE_FLAGS[1], "bots": list(bots)}
    return arena.run(cup, out="cup", workers=1, progress=False)


def test_each_combination_is_an_entrant_with_its_params_as_columns(here, command):
    write_racer(here, merit="3 * level")
    grid = {"level": [-3, 3], "style": ["=1+1", "calm"], "x": 0.5}
    results = run({"path": "racer.py", "params": {"unused": 1}, "grid": grid}, "random")
    table = results.leaderboard().set_index("bot")
    assert set(table.index) == {"random"} | {
        f"racer:level={level},style={style},x=0.5" for level in (-3, 3) for style in ('"=1+1"', "calm")
    }
    assert list(table.loc["racer:level=3,style=calm,x=0.5", "param_level":]) == [3, "calm", 0.5]
    assert table.loc["random", "param_level":].isna().all()
    assert table.groupby("param_level").score.mean().idxmax() == 3
    assert {row["param_style"] for row in read_csv("cup/leaderboard.csv")} == {"'=1+1", "calm", ""}
    assert "| elo |" in command("leaderboard", "cup", "--format", "markdown")


def test_a_grid_of_a_built_in_bot_has_the_name_of_its_entry(here):
    write_racer(here)
    results = run({"name": "deep", "builtin": "champion", "grid": {"depth": [1, 2]}})
    assert set(results.leaderboard().bot) == {"deep:depth=1", "deep:depth=2"}


def test_a_later_run_replaces_a_leaderboard_with_the_columns_of_a_grid(here):
    write_racer(here)
    run({"builtin": "random", "grid": {"a.b": [1, 2], 'c,"d"': 1}})
    assert [*read_csv("cup/leaderboard.csv")[0]][-2:] == ["param_a.b", 'param_c,"d"']
    assert run("random", "baseline").leaderboard().columns[-1] == "provisional"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"grid": {}}, "is empty"),
        ({"grid": {"x": []}}, "one or more values"),
        ({"grid": {"x": [1, 1]}}, "each only once"),
        ({"grid": {"x": [1]}, "params": {"x": 2}}, "in both"),
        ({"grid": {name: list(range(11)) for name in "abc"}}, "1,331 bots, and the limit is 1,000"),
    ],
)
def test_a_bad_grid_is_refused(here, keys, message):
    write_racer(here)
    with pytest.raises(arena.InputError, match=message):
        run({"path": "racer.py", **keys})
