"""Ants against games recorded from the 2011 contest's engine."""

import zlib

from arena.bots.adapters.ants_2011 import end_text, setup_text, turn_text, view_text
from arena.games.ants import Ants
from arena.games.interface import TURN_LIMIT

NOT_RULES = ("loadtime", "turntime", "player_seed")


def start(header):
    options = {name: value for name, value in header["options"].items() if name not in NOT_RULES}
    assert options.pop("attack") == "focus"
    return Ants.create(map_text=header["map"], max_turns=options.pop("turns"), **options)


def with_causes(statuses, seats, causes):
    """An engine is not told why a seat is dropped, so the trace supplies `timeout` or `crashed`."""
    return [
        causes[seats[number]] if status == "dropped" else status for number, status in enumerate(statuses)
    ]


def message_text(game, seat, owners, causes):
    observation = game.observe(seat)
    assert ("end" in observation) == (seat not in game.to_move())
    if end := observation.get("end"):
        return end_text({**observation, "end": {**end, "status": with_causes(end["status"], owners, causes)}})
    return turn_text(game.turn + 1, observation)


def orders_of(action, seat, frame):
    if isinstance(action, list):
        return action
    ants = [(row, col) for row, col, owner in frame["ants"] if owner == seat]
    return [[*ant, move] for ant, move in zip(ants, action["packed"], strict=True) if move != "-"]


def before_bonus(frame, bonus, last_standing):
    """A trace's last state comes before a lone survivor's bonus, and our last frame after it."""
    assert [hill for hill in last_standing if frame["alive"][hill[2]]] == frame["hills"]
    assert all(hill in frame["razed"] for hill in last_standing if not frame["alive"][hill[2]])
    scores = [score - extra for score, extra in zip(frame["scores"], bonus, strict=True)]
    return {**frame, "scores": scores, "hills": last_standing}


def check_turn(game, frame, record, asked, causes, result):
    where = f"turn {game.turn}"
    state = {**frame, "hive": frame["hives"]}
    if game.result().reason == "lone survivor":
        state = before_bonus(state, result["bonus"], record["state"]["hills"])
    assert {name: state[name] for name in record["state"]} == record["state"], where
    if "state_crc" in record:
        assert zlib.crc32(view_text({**state, "new_water": []}).encode()) == record["state_crc"], where

    rejected = {str(seat): counts for seat, counts in enumerate(frame["rejected"]) if any(counts.values())}
    assert rejected == record.get("rejected", {}), where

    told = [seat for seat in asked if seat not in causes]
    views = {str(seat): message_text(game, seat, frame["owners"][seat], causes) for seat in told}
    if "views" in record:
        assert views == record["views"], where
    assert zlib.crc32("".join(views.values()).encode()) == record["views_crc"], where


def drops_in(record):
    actions = record["actions"].items()
    return {
        int(seat): action["drop"] for seat, action in actions if isinstance(action, dict) and "drop" in action
    }


def test_every_turn_matches(trace):
    header, *turns, last = trace
    result = last["result"]
    game = start(header)
    told = {name: header["options"][name] for name in NOT_RULES}
    for seat in range(game.seats):
        assert setup_text(game.setup(seat), **told) == header["setup"]

    asked, causes = game.to_move(), drops_in(header["start"])
    game.drop(causes)
    frame = game.frame()
    check_turn(game, frame, header["start"], asked, causes, result)

    for record in turns:
        asked, dropped = game.to_move(), drops_in(record)
        assert asked == sorted(map(int, record["actions"]))
        causes |= dropped
        answered = [seat for seat in asked if seat not in dropped]
        actions = {seat: orders_of(record["actions"][str(seat)], seat, frame) for seat in answered}
        assert game.step(actions, dropped) == {}
        frame = game.frame()
        check_turn(game, frame, record, asked, causes, result)

    assert game.to_move() == []
    assert game.turn == result["turns"]
    assert game.result().reason == {"turn limit reached": TURN_LIMIT}.get(result["reason"], result["reason"])
    assert game.result().scores == result["scores"]
    assert game.result().ranks == [rank + 1 for rank in result["ranks"]]
    assert with_causes(frame["status"], range(game.seats), causes) == result["status"]
    assert frame["player_turns"] == result["player_turns"]
    assert any(result["bonus"]) <= (result["reason"] == "lone survivor")
