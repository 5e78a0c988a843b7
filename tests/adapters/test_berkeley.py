"""The `berkeley` adapter, with a small stand-in for the course's framework in both of its styles."""

import ast
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import numpy as np
import pytest
from harness import read_csv, write
from toolbox import need

from arena import make_game
from arena.analysis.commands import match_command
from arena.bots.adapters import berkeley
from arena.entrants.events import read_tournament
from arena.formats.base import Pairing
from arena.registry import script_of

pytestmark = pytest.mark.usefixtures("here")

ADAPTER = script_of("arena.bots.adapters.berkeley")
MAZE = "%%%%%%%%%%%%%%\n%1.o......  4%\n%3  .o..o.o.2%\n%%%%%%%%%%%%%%\n"
STYLES = pytest.mark.parametrize("snake", [False, True], ids=["camel", "snake"])

FRAMEWORK = {
    "util": "def whose(): return 'staff'",
    "graphicsUtils": "import tkinter\nWAIT = tkinter._tkinter.DONT_WAIT",
    "baselineTeam": "import util\nOWNER = util.whose()",
    "game": """
        from collections import namedtuple
        Configuration = namedtuple("Configuration", "pos direction")
        class Grid(list):
            def __init__(self, width, height, value):
                self += [[value] * height for _ in range(width)]
            def asList(self):
                return [(x, y) for x, column in enumerate(self) for y, on in enumerate(column) if on]
        """,
    "layout": """
        class Layout:
            def __init__(self, rows):
                self.marks = {(x, y): mark for y, row in enumerate(rows[::-1]) for x, mark in enumerate(row)}
            def find(self, wanted):
                return [cell for cell, mark in self.marks.items() if mark == wanted]
        """,
    "capture": """
        import copy
        from types import SimpleNamespace as Bag
        from game import Configuration
        class GameState:
            def initialize(self, layout, count):
                self.agentDistances, self.walls = [], layout.find("%")
                self.data = Bag(capsules=layout.find("o"), score=0, _win=False, agentStates=[
                    Bag(configuration=Configuration(layout.find(mark)[0], "Stop"),
                        isPacman=False, scaredTimer=0, numCarrying=0, numReturned=0)
                    for mark in "1234"[:count]
                ])
            def deepCopy(self):
                return copy.deepcopy(self)
            def getLegalActions(self, index):
                x, y = self.data.agentStates[index].configuration.pos
                steps = dict(North=(x, y + 1), South=(x, y - 1), East=(x + 1, y), West=(x - 1, y), Stop=(x, y))
                return [action for action, cell in steps.items() if cell not in self.walls]
        """,
    "captureAgents": """
        class CaptureAgent:
            def __init__(self, index):
                self.index, self.history = index, []
            def registerInitialState(self, state):
                import util
                self.staff = util.whose()
            def getAction(self, state):
                self.history.append(state)
                return self.chooseAction(state)
            def debugDraw(self, cells, color, clear=False): pass
            def debugClear(self): pass
            def displayDistributionsOverPositions(self, distributions): pass
        """,
}

TEAM = """\
import json, random
from captureAgents import CaptureAgent
{top}
def createTeam(first, second, red, depth="", mood="", bold=""):
    print("created", first, second, red, repr(depth), repr(mood), repr(bold))
    return [Agent(first), Agent(second)]

class Agent(CaptureAgent):
    def chooseAction(self, state):
{turn}
        return random.choice(state.getLegalActions(self.index))

    def final(self, state):
{end}
"""


def styled(text, snake):
    if not snake:
        return text
    return re.sub(r"\b[a-z]+[A-Z]\w*", lambda name: re.sub("([A-Z])", r"_\1", name[0]).lower(), text)


def write_framework(snake=False, folder="course"):
    for name, text in FRAMEWORK.items():
        if snake:
            text = text.replace("from game", "from contest.game").replace("self, rows", "self, name, rows")
            text = text.replace("import util", "import contest.util as util")
        write(Path(folder, styled(name, snake) + ".py"), styled(text, snake))


def write_team(path="team/myTeam.py", *, snake=False, top="", turn="", end="pass"):
    turn, end = (indent(dedent(code), " " * 8) for code in (turn, end))
    return write(Path(path), styled(TEAM.format(top=dedent(top), turn=turn, end=end), snake))


def match(seat=0, seed=5, params=None, turns=4, **options):
    """Return the messages to a seat in a match of random moves that lean towards the other half."""
    game, dice = (
        make_game("pacman", map=write(Path("maze.lay"), MAZE), max_turns=turns, **options),
        random.Random(3),
    )
    start = {
        "game": "pacman",
        "seat": seat,
        "seats": 2,
        "seed": seed,
        "params": params or {},
        "limits": {"start_ms": 1},
    }
    messages = [dict(start, type="start", setup=game.setup(seat))]
    while game.to_move() and game.turn < (turns or 4):
        [mover] = game.to_move()
        seen = game.observe(mover)
        if mover == seat:
            messages.append({"type": "turn", "turn": game.turn + 1, "turn_ms": 1, "observation": seen})
        onward = ["East", "West"][mover ^ (seen["agents"][seen["agent"]]["carrying"] > 1)]
        game.step(
            {mover: dice.choice([move for move in seen["legal"] for _ in range(1 + 4 * (move == onward))])}
        )
    return [*messages, {"type": "end", "result": {}, "observation": game.observe(seat)}]


def play(team, messages=None, expect=0):
    """Run the adapter, and return its replies to the turns and its log."""
    done = subprocess.run(
        [sys.executable, ADAPTER, team.relative_to(team.parts[0])],
        cwd=team.parts[0],
        env={**os.environ, "ARENA_FRAMEWORK": os.path.abspath("course")},
        input="".join(json.dumps(message) + "\n" for message in messages or match()),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == expect, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()[1:]], done.stderr


@STYLES
def test_each_state_is_the_observation_and_stays_so(snake):
    write_framework(snake)
    end = """
        assert state.data._win and self.staff == "staff"
        for each in self.history:
            data = each.data
            agents = [
                dict(position=a.configuration and a.configuration.pos, pacman=a.isPacman, scared=a.scaredTimer,
                     direction=a.configuration and a.configuration.direction, carrying=a.numCarrying,
                     returned=a.numReturned)
                for a in data.agentStates
            ]
            assert data.capsules == [cell for cell in [(5, 1), (8, 1), (10, 1), (3, 2)] if cell in data.capsules]
            print(json.dumps(dict(
                agent=self.index, legal=each.getLegalActions(self.index), agents=agents, sonar=each.agentDistances,
                food=data.food.asList(), capsules=sorted(data.capsules), score=data.score, moves_left=data.timeleft,
            )))
        """
    messages = match(seat=int(snake), turns=300)
    _, log = play(write_team(snake=snake, end=end), messages)
    sent = [message["observation"] for message in messages[1:-1]]
    assert [json.loads(line) for line in log.splitlines()[1:]] == sorted(sent, key=lambda seen: seen["agent"])
    agents = [agent for seen in sent for agent in seen["agents"]]
    assert [key for key in agents[0] if len({str(agent[key]) for agent in agents}) == 1] == []
    assert any(agent["position"] is None for agent in agents)


def test_params_are_text_and_the_dice_are_seeded_before_the_team_loads():
    write_framework()
    team = write_team(top="import numpy\nprint(random.random(), numpy.random.rand())")
    _, log = play(team, match(seat=1, seed=77, params={"depth": 3, "mood": "calm", "bold": True}))
    dice = f"{random.Random(77).random()} {np.random.RandomState(77).rand()}"
    assert log.splitlines() == [dice, "created 1 3 False '3' 'calm' 'true'"]


def test_a_game_without_a_turn_limit_still_has_time_left():
    write_framework()
    replies, _ = play(write_team(turn="assert state.data.timeleft > 3000"), match(turns=None))
    assert len(replies) == 2


@STYLES
def test_the_game_is_the_instructors_and_the_helpers_are_the_teams(snake):
    write_framework(snake)
    write_framework(snake, "team/deep")
    for name in ("capture", "game", "layout", styled("captureAgents", snake)):
        write(Path(f"team/deep/{name}.py"), "raise SystemExit('the edited copy was loaded')")
    write(Path("team/deep/util.py"), "def whose(): return 'mine'")
    write(Path("team/deep/pacing.py"), "")
    write(Path("team/deep/weights.txt"), "7")
    top = """
        import baselineTeam, capture, game, layout, pacing, pickle, util
        import contest.util
        from contest.game import Grid
        assert Grid is game.Grid and contest.util is util and "deep" in pacing.__file__
        """
    turn = """
        assert type(pickle.loads(pickle.dumps(state))) is capture.GameState and type(state.data.food) is Grid
        print(self.staff, util.whose(), baselineTeam.OWNER, open("weights.txt").read())
        """
    _, log = play(write_team("team/deep/myTeam.py", snake=snake, top=top, turn=turn))
    assert log.endswith("staff mine mine 7\n")
    assert "The team's game.py differs from the framework's, and is not used." in log


def test_the_frameworks_own_helpers_are_there_for_a_team_without_them():
    write_framework()
    write(Path("team/util.py"), "")
    _, log = play(write_team(top="import baselineTeam\nprint(baselineTeam.OWNER)"))
    assert log.startswith("staff\n")


def test_graphics_can_be_imported_without_tkinter():
    write_framework()
    top = """
        import sys
        sys.modules["_tkinter"] = None
        import graphicsUtils, tkinter.ttk
        from tkinter import *
        from turtle import position
        """
    _, log = play(write_team(top=top, end="tkinter.Tk()"), expect=1)
    assert "created" in log
    assert log.endswith("this Python has no tkinter. Draw with debugDraw.\n")


@STYLES
def test_drawings_and_beliefs_become_debug_cells(snake):
    write_framework(snake)
    turn = """
        step = next(steps)
        if step == 0:
            self.debugDraw((1.0, 2.0), [0, 0.5, 0])
            self.displayDistributionsOverPositions([None, {(3, 1): 0.75, (4, 1): 0.25, (5, 1): 0}, None, {(4, 1): 1}])
        if step == 2:
            CaptureAgent.debugDraw(self, [(2, 1), (2, 2)], [1, 0, 0], clear=True)
            self.displayDistributionsOverPositions([])
        if step == 3:
            self.debugClear()
            self.debugDraw(None, "red")
            self.displayDistributionsOverPositions([{(1, 1): float("nan")}, 4])
        """
    replies, _ = play(write_team(snake=snake, top="steps = iter(range(4))", turn=turn), match(turns=8))
    first = {"cells": [[3, 1, 0.75], [4, 1, 1], [1, 2, 0.5]]}
    assert [reply.get("debug") for reply in replies] == [
        first,
        first,
        {"cells": [[2, 1, 1], [2, 2, 1]]},
        None,
    ]


def test_a_traceback_ends_in_the_teams_own_error():
    write_framework()
    _, log = play(write_team(turn="1 / 0"), expect=1)
    assert [Path(file).name for file in re.findall('File "(.*)"', log)] == ["captureAgents.py", "myTeam.py"]
    assert log.endswith("ZeroDivisionError: division by zero\n")


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("team/myTeam.py", "", "myTeam.py has no function createTeam. Define it"),
        ("team/myTeam.py", "def createTeam(*_, depth): return [1, 2]", "a list of two agents, not [1, 2]"),
        ("team/myTeam.py", "def createTeam(a, b, c): pass", "argument 'depth'. Check the bot's `params`"),
        ("team/myTeam.py", "print 'hello'", "'print'. myTeam.py seems to be Python 2. Port it"),
        ("team/myTeam.py", "xrange(3)", "myTeam.py seems to be Python 2"),
        ("team/myTeam.py", "big = 1L", "myTeam.py seems to be Python 2"),
        ("team/myTeam.py", "{}.keys()[0]", "myTeam.py seems to be Python 2"),
        ("team/myTeam.py", "import absent_package", "list it under `requirements`"),
        ("team/myTeam.py", "input()", "EOFError"),
        (
            "team/myTeam.py",
            "from util import near_point\ndef create_team(): pass",
            "style that calls createTeam",
        ),
        ("team/myTeam.py", "import contest.capture_agents", "the framework has no capture_agents.py. Name"),
        ("course/game.py", "print 'hello'", "The framework's game.py seems to be Python 2"),
    ],
)
def test_a_mistake_is_told_with_its_fix(file, text, words):
    write_framework()
    team = write_team()
    write(Path(file), text)
    _, log = play(team, match(params={"depth": 1}), expect=1)
    assert words in log.splitlines()[-1]
    assert "importlib" not in log


@pytest.mark.parametrize(
    ("source", "is_python_2"),
    [
        *((old, True) for old in ("0xFFL", "0777", "a <> b", "`a`", "ur'a'", "raise E, 'a'", "exec 'a'")),
        *((old, True) for old in ("lambda (x, y): x", "def f(a, (x, y)): pass", "print >>f, 'a'")),
        *((typo, False) for typo in ("if a = 1.05: pass", "print(a", "a b  # print a", "f(a, b")),
    ],
)
def test_python_2_is_told_from_a_typo(capsys, monkeypatch, source, is_python_2):
    monkeypatch.setenv("ARENA_FRAMEWORK", "course")
    with pytest.raises((SyntaxError, TypeError)) as caught:
        exec(compile(source, "myTeam.py", "exec"), {"f": sys.stderr})
    berkeley.print_error(caught.type, caught.value, caught.tb)
    assert ("myTeam.py seems to be Python 2" in capsys.readouterr().err) == is_python_2


@pytest.mark.parametrize("fog", [True, False])
def test_a_crash_on_none_names_the_fog_if_that_hides_an_opponent(fog):
    write_framework()
    team = write_team(turn="[each.configuration.pos for each in state.data.agentStates]; len(None)")
    _, log = play(team, match(fog=fog), expect=1)
    assert log.endswith("set the option fog=false.\n") == fog


@pytest.mark.parametrize(
    ("bot", "flags"),
    [pytest.param("ada", ["--sandbox"], marks=pytest.mark.linux), ("course/teams/ada/myTeam.py", [])],
)
def test_paths_from_the_folder_of_capture_py_work(command, bot, flags):
    if flags:
        need("bwrap")
    write_framework()
    write(Path("course/layouts/default.lay"), "maze")
    top = """
        from teams.ada import helper
        assert open("teams/ada/weights.txt").read() == helper.WEIGHTS
        assert open("layouts/" + "default.lay").read() == "maze"
        """
    for folder in ("ada", "course/teams/ada"):
        write_team(f"{folder}/myTeam.py", top=top)
        write(Path(folder, "helper.py"), "WEIGHTS = '7'"), write(Path(folder, "weights.txt"), "7")
    keys = ["--protocol", "berkeley", "--framework", "course", "--option", "max_turns=2"]
    assert "turn limit" in command("play", "pacman", bot, "random", *keys, *flags)
    assert not list(Path().glob("**/ada/teams"))


def test_a_team_in_a_subfolder_names_its_files_from_the_top():
    write_framework()
    write(Path("team/teams/ada/helper.py"), "")
    play(
        write_team(
            "team/teams/ada/myTeam.py", top="from teams.ada import helper; open('teams/ada/helper.py')"
        )
    )


def test_a_team_without_its_protocol_is_told_the_flags(command):
    write_framework()
    write_team("ada.py"), write_team("bob/src/myTeam.py"), write(Path("bob/train.py"), "")
    for bot in ("ada.py", "bob"):
        assert "Add `--protocol berkeley --framework DIR`" in command("check", "pacman", bot, expect=1)
    for words, code in ((["check", "pacman"], 1), (["diff", "pacman", "random"], 2)):
        assert "needs the contest's own code" in command(*words, "ada.py", "--protocol=berkeley", expect=code)


def test_regress_and_tune_take_the_protocol(command):
    write_framework()
    write_team("ada.py", turn="assert False")
    keys = ["--protocol", "berkeley", "--framework", "course", "--option", "max_turns=2", "--workers", 1]
    said = command("regress", "pacman", "ada.py", "--against", "random", "--max-pairs", 2, *keys, expect=3)
    assert "AssertionError" in said
    assert "--option max_turns=2 --protocol berkeley --framework course" in said
    assert "too few to learn from" in command(
        "tune", "pacman", "ada.py", "--param=a=0:1", "--games=1", *keys, expect=2
    )


def test_the_command_that_repeats_a_match_names_the_protocol():
    write_framework()
    write_team("ada.py"), write(Path("plain.py"), ""), write(Path("cup/roster.csv"), "id,team\nada,Red")
    team = "protocol: berkeley, framework: ../course"
    bots = (
        f"random, ../plain.py, {{path: ../ada.py, {team}}}, {{path: ../ad*.py, roster: roster.csv, {team}}}"
    )
    (event,) = read_tournament(write(Path("cup/cup.yaml"), f"game: pacman\nbots: [{bots}]"), print).events
    pairs = [("ada", "random"), ("ada", "plain"), ("Red", "random")]
    assert [match_command(event, Pairing(0, 0, 7, pair)) for pair in pairs] == [
        "arena play pacman ./ada.py random --seed 7 --protocol berkeley --framework course",
        None,
        None,
    ]


def test_a_tournament_starts_each_team_afresh_and_blames_an_illegal_move_on_the_team(command):
    write_framework(snake=True)
    fresh = "import builtins\nassert not hasattr(builtins, 'played')\nbuiltins.played = True"
    write_team("teams/good/code/my_team.py", snake=True, top=fresh)
    write_team("teams/odd/my_team.py", snake=True, turn="return self")
    tournament = """
        game: pacman
        rounds: 1
        options: {max_turns: 8, width: 12, height: 7}
        bots:
          - {path: teams/*, protocol: berkeley, framework: course}
        """
    output = command("run", write(Path("class.yaml"), tournament), "--workers", 1)
    rows = read_csv("results/class/matches.csv")
    assert (
        sorted((row["bot"], row["status"]) for row in rows) == [("good", "ok")] * 2 + [("odd", "illegal")] * 2
    )
    assert "is not a move. Agent" in output


def test_a_team_in_the_courses_folder_needs_no_settings(command):
    write_framework()
    write_team("course/myTeam.py")
    for bot in ("course/myTeam.py", "course"):
        assert "turn limit" in command("play", "pacman", bot, "random", "--option", "max_turns=2")


def test_the_adapter_has_no_syntax_that_an_old_python_lacks():
    assert ast.parse(ADAPTER.read_text(), feature_version=(3, 8)).body
