"""A game in one Python file: its defaults, its author's mistakes, and playing it."""

import os
import pickle
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from random import Random

import pytest
from harness import ROOT, read_csv, write
from nims import BOTS, EXAMPLE, NIM, SOLO, START, TAKE, VIEW, edited, line_of, member, method, write_nim

import arena
from arena import registry
from arena.engines import blame, probe
from arena.engines.completion import MAX_TURNS, completed
from arena.games.defaults import drawing
from arena.games.interface import FAULT, GAME_OVER, IN_PROGRESS, TURN_LIMIT, NoActionError, Result
from arena.games.tron import Tron

pytestmark = pytest.mark.usefixtures("here")

FOUR_SEATS = {**member("seat_counts = range(2, 5)"), "[0, 0]": "[0] * self.seats", "% 2": "% self.seats"}
ENDLESS = {TAKE: "pass"}
LATE_CHANCE = {
    TAKE: f"{TAKE}\n        self.scores = [random.random() if self.turn == 6 else each for each in self.scores]"
}


def one(_observation, _seat):
    return 1


def start(*edits, **match):
    return arena.make_game(write_nim(*edits), **match)


def written_class(*edits):
    exec(edited(*edits), names := {"__name__": __name__})
    return names["Nim"]


def test_the_manual_begins_with_the_whole_example():
    page = (ROOT / "docs/adding-a-game.md").read_text("utf-8")
    assert page.split("```")[1] == f"python\n{NIM}"
    assert len(NIM.splitlines()) < 40
    assert f"{MAX_TURNS:,}" in page


def test_a_game_that_defines_drop_is_used_as_it_is():
    assert completed(Tron) is Tron


def test_seats_take_turns_until_the_rules_end_the_game():
    game = start(seed=1)
    assert (game.summary[:11], game.options.max_turns) == ("Take 1 to 3", MAX_TURNS)
    while game.stones:
        assert (game.playing(), game.result().reason) == ([0, 1], IN_PROGRESS)
        assert game.step({0: 1, 1: 1}) == {}
    assert (game.playing(), game.result().reason, game.result().ranks[game.turn % 2]) == ([], GAME_OVER, 2)


def test_a_fault_ends_the_match_with_that_seat_last():
    game = start(FOUR_SEATS, seats=4)
    game.scores = [9, 1, 2.5, 1]
    before, (forfeited, silent, absent) = game.stones, (game.clone() for _ in range(3))
    assert list(forfeited.step({0: "x" * 9999})) == [0]
    assert silent.step({0: 1}, [0]) == {}
    absent.drop([0])
    for ended in forfeited, silent, absent:
        assert (ended.result(), ended.playing()) == (Result([4, 2, 1, 2], [9, 1, 2.5, 1], FAULT), [])
        assert ended.stones == before
    assert game.to_move() == [0]


def test_the_rules_do_not_take_the_turn_limit_for_their_own_end():
    won_if_over = {
        "return Result(": "self.scores[0] = not self.to_move()\n        return Result(",
        TAKE: "self.stones -= len(self.to_move())",
    }
    game = start(won_if_over, max_turns=1)
    before = game.stones
    game.step({0: 1})
    assert (game.result(), game.stones) == (Result([1, 1], [0, 0], TURN_LIMIT), before - 1)


@pytest.mark.parametrize(("option", "limit"), [("size: int = 1", MAX_TURNS), ("max_turns: int = 7", 7)])
def test_a_game_with_its_own_options_has_a_turn_limit_too(option, limit):
    options = {"class Nim(": f"class Own(Game.options_type):\n    {option}\n\nclass Nim("}
    assert start(options, member("options_type = Own")).options.max_turns == limit


def test_the_rules_share_nothing_with_bots_or_the_replay():
    keeps = {
        TAKE: "self.scores[0] += 1",
        "actions.items()": "[(seat, each.pop()) for seat, each in actions.items()]",
    }
    game, action = start(keeps, {VIEW: "{1: (self.scores,)}"}), [1]
    seen = game.observe(0)
    game.step({0: action})
    assert (seen, action, game.observe(0)) == ({"1": [[0, 0]]}, [1], {"1": [[1, 0]]})


def test_a_bot_can_search_with_the_class_as_it_is_written():
    game = written_class({"        return {}\n": ""}).create(seed=1)
    twin = game.clone()
    assert twin.step({0: twin.sample_action(0, Random(0))}) == {}
    assert 1 <= game.stones - twin.stones <= 3


@pytest.mark.parametrize("legal", ["[2, 1]", '"north"', "None", '{"go": 1}', "30"])
def test_an_action_is_guessed(legal):
    rules = {"type(take) is not int or not 1 <= take <= most": f"take != {legal}", **ENDLESS}
    game = start(rules, {VIEW: '{"ways": ["north", {"go": 1}], "row": "." * 40}'})
    assert game.sample_action(0, Random(0)) == eval(legal)


def test_an_action_that_cannot_be_guessed_is_asked_for():
    with pytest.raises(NoActionError, match="Define sample_action"):
        start({"type(take) is not int": "take != 'secret'"}).sample_action(0, Random(0))


def test_the_default_drawing_shows_a_board_and_what_each_seat_sees():
    assert drawing([{"board": ["x..", ".o."], "at": [1, 2]}] * 2) == "board:\n  x..\n  .o.\nat: [1, 2]"
    assert drawing([[1], None]) == "Seat 0 sees\n[1]\n\nSeat 1 sees\nnull"


RESULT = "Result(ranks_by(self.scores), self.scores)"
SUPER = "super().__init__(**match)"
MISTAKES = [
    ({"Nim(Game)": "Nim"}, "class Nim", "Write `class Nim(Game):`"),
    ({"def _step": "def step"}, "class Nim", "lacks _step(self, actions, dropped). Rename step to _step."),
    (
        {"def setup": "def rules", "def observe": "def observation"},
        "class Nim",
        "lacks observe(self, seat), setup(self, seat). Rename observation to observe.",
    ),
    ({", dropped)": ")"}, "def _step", "Arena calls _step(self, actions, dropped)."),
    (method("drop(self, seat, column)", "pass"), "def drop", "choose another name"),
    (method("draw(self)", "return 7"), "def draw", "Return the position as text"),
    ({"self, **match": "self"}, "def __init__", SUPER),
    ({SUPER: "super().__init__()"}, "super()", "missing 4 required"),
    ({START: "1 // 0"}, "1 // 0", "ZeroDivisionError"),
    ({VIEW: "self.stone"}, "return self.stone", "AttributeError"),
    (member("seat_counts = 2"), "class Nim", "range(2, 5)"),
    (member("seat_counts = [2, 3]"), "class Nim", "range(2, 5)"),
    (member("seats = 4"), "class Nim", "Set seat_counts"),
    (member("time_limits = 100"), "class Nim", "TimeLimits("),
    ({VIEW: f"{VIEW}\n        import nim"}, "import nim", "imports nim from beside it"),
    ({RESULT: "self.scores"}, "def result", "Return Result("),
    ({RESULT: "Result([0, 1], self.scores)"}, "def result", "The best rank is 1"),
    ({RESULT: "Result([1, 1], [0, float('nan')])"}, "def result", "an int or a float"),
    ({VIEW: "self"}, "def observe", "no JSON"),
    ({"[self.turn % 2] if": "self.turn % 2 if"}, "def to_move", "a list of seats"),
    ({"return {}": "return self.stones"}, "def _step", "Return nothing, or"),
    ({TAKE: "self.turn += 1"}, "def _step", "sets self.turn, but Arena counts the steps in it"),
    ({"[0, 0]": "[0, 0]; self.options = [1, 2]"}, "def __init__", "sets self.options, but"),
    ({"[0, 0]": "[0, 0]; self.draw = False"}, "def __init__", "sets self.draw, but"),
    (
        {"self.scores = [0, 0]": "self.stones = 2", **member("scores = [0, 0]")},
        "def __init__",
        "state in `self`",
    ),
    ({START: "random.randint(20, 10**9)"}, "def __init__", "Dice(self.seed) or random.Random(self.seed)"),
    ({TAKE: "self.stones += random.randrange(10**9)"}, "def _step", "arena check-game"),
    (
        {TAKE: "self.log.append(1)", VIEW: "self.log", **member("log = []")},
        "def _step",
        "all state in `self`",
    ),
]


@pytest.mark.parametrize(("edit", "culprit", "words"), MISTAKES)
def test_a_mistake_takes_one_line_with_its_place(command, edit, culprit, words):
    write_nim(edit)
    (line,) = command("play", "nim.py:Nim", *BOTS, expect=2).splitlines()
    assert line.startswith(f"Error: {line_of(culprit)}: ")
    assert words in line


def test_a_game_is_not_refused_for_what_a_guess_does_to_it():
    trusting = {"most = min(3, self.stones)": "self.scores[seat] = take if take == 1 else 'odd'; most = 3"}
    assert arena.play(write_nim(trusting), [one, one]).result.scores == [1, 1]


def test_a_game_that_is_stuck_before_the_match_says_where(monkeypatch, capsys):
    monkeypatch.setattr(blame, "PATIENCE_SECONDS", 0.01)
    slow = {"class Nim(": "from time import sleep\nsleep(0.1)\nclass Nim(", START: "sleep(0.05) or 2"}
    arena.play(write_nim(slow), [one, one])
    said = capsys.readouterr().err
    assert f"Still running {line_of('sleep(0.1)')}." in said
    assert f"Still running {line_of('sleep(0.05)')}." in said


def test_rules_that_raise_in_a_match_show_only_their_own_calls(command):
    said = command(
        "play",
        write_nim({TAKE: "self.stones -= take if self.seed < 99 else None"}),
        *BOTS,
        "--seed",
        99,
        expect=1,
    )
    assert (said.count('File "'), "in _step" in said, "TypeError" in said) == (1, True, True)


def test_state_in_the_class_and_a_solo_fault_get_warnings(command):
    # Guessed moves end the game before its class changes, so only a match with this bot can show it.
    shared = {
        **member("faults = []"),
        VIEW: "len(self.faults)",
        "most = min(": "take == 'pass' and self.faults.append(1)\n        most = min(",
    }
    write(
        Path("passer.py"),
        "from arena import sdk\nclass B(sdk.Bot):\n def act(self, _): return 'pass'\nsdk.run(B)",
    )
    said = command("play", write_nim(SOLO, shared), "passer.py")
    assert "keep the score that it had at its fault" in said
    assert "went differently" in said


@pytest.fixture
def install(monkeypatch):
    """A function that installs an edited Nim, for this process and its workers, and returns its name."""
    numbers = count()

    def forget():
        registry._entry_points.cache_clear()
        registry._load_game.cache_clear()

    def add(*edits):
        name = f"nim{next(numbers)}_{os.urandom(4).hex()}"
        write_nim(*edits).replace(write(site / f"{name}.py", ""))
        write(site / f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
        write(site / f"{name}-1.dist-info/entry_points.txt", f"[arena.games]\n{name} = {name}:Nim\n")
        monkeypatch.syspath_prepend(site)
        forget()
        return name

    monkeypatch.setenv("PYTHONPATH", str(site := Path("site").absolute()), prepend=os.pathsep)
    yield add
    forget()


def test_a_game_can_be_pickled_for_another_process(install):
    games = [arena.make_game(install(), seed=1), start({SUPER: "pass"}, max_turns=2, seed=1)]
    for game in games:
        game.step({0: 1})
    Path("nim.py").unlink()
    script = "import pickle, sys\nfor g in pickle.load(sys.stdin.buffer): g.step({1: 2}); print(g.stones, g.to_move())"
    said = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(games)).decode()
    assert said.splitlines() == [f"{games[0].stones - 2} [0]", f"{games[0].stones - 2} []"]
    assert type(pickle.loads(pickle.dumps(games[0]))) is type(games[0])


def test_an_installed_games_mistakes_take_one_line_too(command, install):
    assert "line 5: Nim lacks _step(" in command("list", install({"def _step": "def step"}), expect=2)
    own_drop = method("_drop(self, seats)", "pass")
    assert "line 10: ZeroDivisionError" in command(
        "play", install(own_drop, {START: "1 // 0"}), *BOTS, expect=2
    )


def test_an_unseeded_installed_game_runs_with_a_warning_and_its_replay_says_why(command, install):
    game = install(LATE_CHANCE)
    write(Path("cup.yaml"), f"game: {game}\nrounds: 1\nbots: {BOTS}")
    assert command("run", "cup.yaml").count(f"Warning: {game} went differently") == 1
    match = read_csv("results/cup/matches.csv")[0]["match"]
    said = command("replay", "results/cup", match, expect=1)
    assert "more than the seed and the actions decides the matches" in said
    assert "changed" not in said


def test_a_replay_that_ends_differently_names_no_false_cause(install, monkeypatch):
    monkeypatch.setattr(probe, "_LENGTHS", [4])
    with pytest.raises(arena.ArenaError, match=r"nim\.py:Nim is unchanged, so more than the seed"):
        arena.play(write_nim(LATE_CHANCE), [one, one]).html("match.html")
    match = arena.play(game := install(), [one, one])
    monkeypatch.setattr(arena.game_class(game), "integer_state", lambda _: [])
    with pytest.raises(arena.ArenaError, match=r"either .* has changed .*, or more than the seed"):
        match.html("match.html")


def test_only_an_edit_plays_the_matches_again(command):
    shutil.copytree(EXAMPLE, "first", ignore=shutil.ignore_patterns("results"))
    cup = Path("first/tournament.yaml")
    cup.write_text(cup.read_text("utf-8").replace("rounds: 20", "rounds: 2"))
    assert "Played 12 matches" in command("run", "first/tournament.yaml", "--out", "first/out")
    assert [row["bot"] for row in read_csv("first/out/leaderboard.csv")] == [
        "counter",
        "shortsighted",
        "careless",
    ]
    assert '"observation"' in command("turns", "first/out", "--observations", "--game", "first/nim.py")
    rules = Path("first").rename("moved") / "nim.py"
    again = "run", "moved/tournament.yaml", "--out", "moved/out", "--dry-run"
    rules.write_bytes(NIM.replace("\n", "\r\n").encode("utf-8-sig"))
    assert "play 0 matches" in command(*again)
    rules.write_text(edited({"99": "98"}))
    assert "play 12 matches" in command(*again)


def test_an_edit_during_a_run_does_not_reach_it():
    rules = write_nim({START: "4"}).absolute()
    editor = f"open({str(rules)!r}, 'w').write('1 / 0')\n{Path(BOTS[1]).read_text('utf-8')}"
    bots = [BOTS[0], str(write(Path("editor.py"), editor))]
    matches = arena.run({"game": "nim.py", "rounds": 2, "bots": bots}, progress=False).matches()
    assert (rules.read_text("utf-8"), len(matches), set(matches.reason)) == ("1 / 0", 8, {GAME_OVER})


def test_play_goes_on_from_a_position_until_the_rules_change():
    position = arena.play(write_nim(), [one, one]).position(3)
    assert arena.play("nim.py", [lambda *_: 0, one], start=position).result == Result([2, 1], [0, 0], FAULT)
    with pytest.raises(arena.InputError, match="changed"):
        arena.play(write_nim({"99": "98"}), [one, one], start=position)


def test_a_bot_is_checked_against_guessed_moves(command):
    assert "against random moves" in command("check", write_nim(), BOTS[0])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["play", "nim.py", "random"], "give the path of a bot"),
        (["regress", "nim.py", BOTS[0], "--against", BOTS[1], "--seats", 3], "Name a bot with --filler"),
        (["new", "nim.py", "mine"], "docs/writing-a-bot.md"),
    ],
)
def test_what_needs_a_built_in_bot_says_what_to_do(command, arguments, words):
    write_nim(FOUR_SEATS)
    assert words in command(*arguments, expect=2)


def test_spaces_may_be_in_the_same_file():
    from arena import rl

    spaces = """
from arena.games.spaces import Spaces

class NimSpaces(Spaces):
    shape, choices = (1,), (3,)
    def encode(self): return bytes([self.observation["stones"]])
    def mask(self): return b"\\1\\1\\1"
    def action(self, choice): return choice[0] + 1
"""
    env = rl.env(write_nim(member('spaces = "nim:NimSpaces"'), text=NIM + spaces))
    env.reset(seed=1)
    env.step(0)
    assert env.agent_selection == env.agents[1]
