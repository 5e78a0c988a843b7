"""`arena.play`, with bots in this process and in their own."""

import copy
import subprocess
import sys
from importlib import import_module

import numpy
import psutil
import pytest
from harness import CORRIDORS, write, write_bot
from samples import GAMES_WITH_MAPS, open_map

import arena
from arena import InputError, sdk
from arena.registry import builtin_bots, game_names

PARAMS = {"move": "E", "seen": []}
SHORT = {"max_turns": 25}


def east(observation, seat):
    return "E"


class Eastward(sdk.Bot):
    def act(self, observation):
        self.params["seen"].append(self.turn)
        self.metric(seen=len(self.params["seen"]), bad=float("nan"))
        self.debug(f"turn {self.turn}")
        return self.params["move"]


def actions(match):
    return match.turns()[["turn", "seat", "action"]].to_dict("records")


def wreck(value):
    if isinstance(value, dict | list):
        for each in list(value.values() if isinstance(value, dict) else value):
            wreck(each)
        value.clear()


def built_in_class(game, name):
    module = import_module(builtin_bots(game)[name])
    classes = [each for each in vars(module).values() if isinstance(each, type) and issubclass(each, sdk.Bot)]
    return next(each for each in classes if each.__module__ == module.__name__)


def test_a_class_and_a_function_play(capsys):
    for _ in range(2):  # The defaults of one match must not reach the next.
        match = arena.play("TRON", [Eastward, east], map=CORRIDORS)
    assert (match.bots, match.last_turn, match.faults) == (["Eastward", "east"], 8, [])
    assert (match.result.ranks, match.result.reason) == ([1, 2], "crash")
    assert "Eastward won after 8 turns" in repr(match)
    moves = match.turns()
    assert list(moves) == ["turn", "seat", "bot", "action", "ms", "metric_seen"]
    assert list(moves.query("seat == 0").metric_seen) == list(range(1, 9))
    assert "Eastward had the metric 'bad' left out" in capsys.readouterr().err
    assert arena.play("tron", [(Eastward, {"move": "N"}), east], map=CORRIDORS).result.ranks == [2, 1]


def test_the_game_at_a_turn_is_what_the_bots_saw():
    seen = []
    match = arena.play(
        "pacman", [lambda observation, seat: seen.append(observation) or "Stop", "random"], options=SHORT
    )
    assert list(match.turns(observations=True).query("seat == 0").observation) == seen
    assert (match.game_at(1).turn, match.game_at(numpy.int64(3)).observe(0)) == (0, seen[1])
    assert match.game_at(match.last_turn + 1).result() == match.result


@pytest.mark.parametrize("game", game_names())
def test_bots_move_as_they_do_in_processes(here, game):
    for name in ("baseline", "random"):
        write(
            here / f"{name}_copy.py",
            f"import runpy\nrunpy.run_module({builtin_bots(game)[name]!r}, run_name='__main__')",
        )
    inside = arena.play(game, ["baseline", "random"], seed=3, options=SHORT)
    outside = arena.play(game, ["baseline_copy.py", here / "random_copy.py"], seed=3, options=SHORT)
    assert (outside.faults, outside.result, actions(outside)) == ([], inside.result, actions(inside))


@pytest.mark.parametrize("game", game_names())
def test_a_bot_that_wrecks_all_it_is_given_and_has_returned_changes_nothing(game):
    class Vandal(built_in_class(game, "random")):
        last = None

        def start(self):
            kept = copy.deepcopy(self.setup)
            wreck(self.setup)
            self.setup = kept
            super().start()

        def act(self, observation):
            wreck(self.last)
            self.last = copy.deepcopy(super().act(copy.deepcopy(observation)))
            wreck(observation)
            return self.last

    clean, wrecked = (arena.play(game, [bot, "baseline"], options=SHORT) for bot in ("random", Vandal))
    assert (wrecked.result, actions(wrecked)) == (clean.result, actions(clean))


@pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game in game_names() for name in builtin_bots(game)]
)
def test_built_in_bots_which_get_no_copies_leave_their_observations_alone(game, name, monkeypatch):
    bot, given = built_in_class(game, name), []
    act = bot.act
    monkeypatch.setattr(
        bot, "act", lambda self, seen: given.append((seen, copy.deepcopy(seen))) or act(self, seen)
    )
    arena.play(game, [name], options={"max_turns": 4})
    assert given
    assert all(seen == before for seen, before in given)


def test_an_action_arrives_as_json_would_carry_it():
    def sent(action):
        return arena.play("ants", [lambda *_: action], options={"max_turns": 1}).turns().action[0]

    assert sent([(numpy.int64(1), 2, "n")]) == [[1, 2, "n"]]
    with pytest.raises(ValueError, match="JSON"):
        sent([float("nan")])


def test_an_illegal_action_is_a_fault_and_an_exception_is_the_callers(here):
    (fault,) = arena.play("tron", [lambda *_: "up", "random"]).faults
    assert (fault.seat, fault.status, fault.turn) == (0, "illegal", 1)
    write_bot(here / "bot.py")
    before = psutil.Process().children(recursive=True)
    with pytest.raises(ZeroDivisionError):
        arena.play("tron", ["bot.py", lambda *_: 1 / 0])
    assert set(psutil.Process().children(recursive=True)) <= set(before)


@pytest.mark.parametrize(
    ("code", "status", "turn"),
    [
        ({"turn": "assert turn < 3, 'oops'"}, "crash", 3),
        ({"turn": "reply['action'] = 10**30"}, "illegal", 1),
        ({"top": "sys.exit()"}, "crash", 0),
    ],
)
def test_the_fault_of_a_process_is_a_result_and_the_callers_children_live(here, code, status, turn):
    write_bot(here / "bot.py", **code)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as own_child:
        match = arena.play("tron", ["bot.py", east], map=CORRIDORS)
        own_child.communicate(b"\n")
    assert own_child.returncode == 0
    (fault,) = match.faults
    assert (fault.status, fault.turn, match.result.ranks, match.result.reason) == (
        status,
        turn,
        [2, 1],
        "fault",
    )


@pytest.mark.parametrize(
    ("bots", "keywords", "words"),
    [
        ("random", {}, "must be a list"),
        ([], {}, "must be a list"),
        ([Eastward()], {}, "pass the class Eastward"),
        ([dict], {}, "is not a bot"),
        ([None], {}, "is not a bot"),
        (["human"], {}, "person at the keyboard"),
        (["randon"], {}, "Did you mean 'random'"),
        ([east] * 3, {"map": CORRIDORS}, "has 2 seats, but 3 bots"),
        ([east], {"seed": 1.5}, "whole number"),
        ([east], {"options": {"max_turn": 1}}, "Did you mean 'max_turns'"),
        ([east], {"options": "max_turns=5"}, "must be a dict"),
        ([(Eastward, {"model": object()})], {}, "params of Eastward are kept in the replay"),
        ([east], {"start": 40}, "must be a position or its file"),
        ([east], {"start": "none.json"}, "none.json: cannot be read"),
    ],
)
def test_bad_arguments(here, bots, keywords, words):
    with pytest.raises(InputError, match=words):
        arena.play("tron", bots, **keywords)


@pytest.mark.parametrize("call", [arena.game_class, arena.make_game, lambda game: arena.play(game, [east])])
def test_a_game_that_is_no_name_is_refused_with_the_installed_ones(call):
    with pytest.raises(InputError, match=r"must be a name.*Choose from ants, bomberman"):
        call(["baseline"])


def test_params_and_options_may_hold_numpy_values():
    bots = [(Eastward, {"move": numpy.str_("E"), "seen": numpy.arange(2)})]
    assert arena.play("tron", bots, map=CORRIDORS, options={"max_turns": numpy.int64(3)}).last_turn == 3


@pytest.mark.parametrize("game", GAMES_WITH_MAPS)
def test_a_map_may_be_given_as_text(here, game):
    (here / "map").write_text(text := open_map(game))
    expected = arena.make_game(game, map="map").draw()
    for keywords in ({"map": text}, {"map_text": text}, {"map": "\n" + text.replace("\n", "\r\n")}):
        assert arena.make_game(game, **keywords).draw() == expected
    for keywords in (
        {"map": "?" + text * 50},
        {"map_text": ""},
        {"map": "map", "map_text": text},
        {"map": "?" * 5000},
        {"map_text": 5},
        {"map": 5},
    ):
        with pytest.raises(InputError) as refusal:
            arena.make_game(game, **keywords)
        assert len(str(refusal.value)) < 300
