"""Pacman against games recorded from three engines of Berkeley's contest."""

import pytest

from arena.games.pacman import Pacman

TRACE_KEYS = {"position": "pos", "direction": "dir"} | {
    key: key for key in ("pacman", "scared", "carrying", "returned")
}


def opening(text):
    """The starting agents, dots and capsules, read without the engine."""
    rows = [line.strip() for line in text.strip().splitlines()]
    cells = {}
    for x in range(len(rows[0])):
        for y, row in enumerate(reversed(rows)):
            cells.setdefault(row[x], []).append([x, y])
    fresh = {"direction": "Stop", "pacman": False, "scared": 0, "carrying": 0, "returned": 0}
    agents = [{"position": cells[digit][0], **fresh} for digit in "1234"]
    return {"agents": agents, "food": cells.get(".", []), "capsules": cells.get("o", []), "score": 0}


def following(truth, state):
    food = truth["food"]
    if state["food_removed"] or state["food_added"]:
        food = sorted([dot for dot in food if dot not in state["food_removed"]] + state["food_added"])
    agents = [{ours: state[theirs][agent] for ours, theirs in TRACE_KEYS.items()} for agent in range(4)]
    return {"agents": agents, "food": food, "capsules": state["capsules"], "score": state["score"]}


def fogged(agents, known):
    hidden = {"position": None, "direction": None}
    return [agent if index in known else agent | hidden for index, agent in enumerate(agents)]


@pytest.mark.parametrize("fog", [True, False], ids=["fog", "no-fog"])
def test_every_move_and_observation_matches(trace, fog):
    header, *moves, last = trace
    options = header["options"]
    game = Pacman.create(
        map_text=header["map"],
        preset=options["rules"],
        legacy_bugs=options["legacy_bugs"],
        max_turns=options["max_moves"],
        start_agent=options["start_agent"],
        fog=fog,
    )
    half, truth, result = game.setup(0)["width"] // 2, opening(header["map"]), last["result"]
    for played, move in enumerate(moves):
        where = f"move {played + 1}"
        [(agent, action)] = [(int(agent), action) for agent, action in move["actions"].items()]
        seat, expected = agent % 2, move["obs"]
        assert game.to_move() == [seat], where

        seen = dict(game.observe(seat))
        for reading, distance in zip(seen.pop("sonar"), expected["distances"], strict=True):
            assert abs(reading - distance) <= (6 if fog else 0), where
        known = [seat, seat + 2, *expected["visible"]] if fog else range(4)
        assert seen == truth | {
            "agent": agent,
            "legal": expected["legal"],
            "agents": fogged(truth["agents"], known),
            "moves_left": options["max_moves"] - played,
        }, where

        forfeited = result["reason"] == "forfeit" and move is moves[-1]
        assert list(game.step({seat: action})) == [seat] * forfeited, where

        truth, frame = following(truth, move["state"]), game.frame()
        assert {key: frame[key] for key in truth} == truth, where
        in_red = sum(x < half for x, _ in frame["food"])
        assert [in_red, len(frame["food"]) - in_red] == move["state"]["food_left"], where

    assert game.to_move() == []
    assert game.turn == result["moves"]
    assert game.result().scores == [result["score"], -result["score"]]
    assert game.result().ranks == {"red": [1, 2], "blue": [2, 1], None: [1, 1]}[result["winner"]]
    assert game.result().reason == result["reason"].replace("move_limit", "turn limit")
