"""The `bomberland` adapter, with small agents of our own and a game recorded from the original server."""

import gzip
import json
import os
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from random import Random
from textwrap import dedent, indent
from urllib.parse import parse_qs, urlsplit

import pytest
from adapter_host import AdapterHost, has_stopped_growing
from harness import LINUX, processes_under, read_csv, wait_until, write

from arena import make_game
from arena.bots.adapters.bomberland_events import events_between

STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
NEVER = 0.001
"""A tick rate at which only the agent's actions can close a tick before the host gives up."""
ENDLESS = {"turn_ms": 10**7}

AGENT = """\
import json, os, sys, time
from websockets.sync.client import connect

def mark(unit, number):
    "Send a valid packet that says which tick it answers."
    wire.send(json.dumps(dict(type="detonate", coordinates=[number, 0], unit_id=unit)))

url = os.environ["GAME_CONNECTION_STRING"]
while True:
    with connect(url) as wire, open(sys.argv[0] + ".heard", "a", buffering=1) as heard:
        print(json.dumps(dict(type="url", payload=url)), file=heard)
        for text in wire:
            print(text, file=heard)
            kind, payload = json.loads(text)["type"], json.loads(text)["payload"]
            if kind == "game_state":
                units = payload["agents"][payload["connection"]["agent_id"]]["unit_ids"]
            elif kind == "tick":
                tick = payload["tick"]
{on_tick}
"""
ANSWER = "for unit in units: mark(unit, tick)"


def write_agent(on_tick=ANSWER, name="agent.py"):
    return write(Path(name), AGENT.format(on_tick=indent(dedent(on_tick), " " * 16)))


def heard(name="agent.py"):
    return [json.loads(line) for line in Path(f"{name}.heard").read_text().splitlines()]


def apply(state, events):
    """Apply events to a state, as an agent does to its own copy."""
    for event in deepcopy(events):
        kind, data = event["type"], event.get("data")
        if kind in ("entity_expired", "entity_state"):
            cell = data or event["coordinates"]
            at = [each for each in state["entities"] if [each["x"], each["y"]] == cell]
            if kind == "entity_state":
                at[-1].update(event["updated_entity"])
            else:
                state["entities"] = [each for each in state["entities"] if each not in at]
        elif kind == "entity_spawned":
            state["entities"].append(data)
        elif kind == "unit_state":
            state["unit_state"][data["unit_id"]] = data
        elif data["type"] == "move":
            unit, (dx, dy) = state["unit_state"][data["unit_id"]], STEPS[data["move"]]
            unit["coordinates"] = [unit["coordinates"][0] + dx, unit["coordinates"][1] + dy]


def begin(host, rate, seat=0, **limits):
    """Start a match on a board where nothing happens. Returns a function that plays a tick."""
    game = make_game("bomberman", seed=1)
    setup, state = game.setup(seat), game.observe(seat)
    setup["settings"]["tick_rate_hz"] = rate
    assert host.start(setup, seat=seat, **limits) == {"ready": True, "reuse": True, "rereads_params": True}
    assert host.act(state) == []
    return lambda tick, **changes: host.act({**state, "tick": tick, **changes})


def marks(packets):
    return {packet["unit_id"]: packet["coordinates"][0] for packet in packets}


@pytest.mark.parametrize("seed", range(3))
def test_an_agent_that_applies_the_events_has_the_true_state(seed):
    small = {"map_width": 9, "map_height": 7, "game_duration_ticks": 80, "bomb_duration_ticks": 8}
    game = make_game("bomberman", seed=seed, initial_hp=9, entity_spawn_probability_per_tick=0.3, **small)
    copy, dice, kinds = deepcopy(game.observe(0)), Random(seed), set()
    while seats := game.to_move():
        before = game.observe(0)
        game.step({seat: game.sample_action(seat, dice) for seat in seats})
        events = events_between(before, game.observe(0))
        apply(copy, events)
        assert {**copy, "tick": game.turn} == game.observe(0)
        kinds |= {event["type"] for event in events}
    assert kinds == {"unit", "unit_state", "entity_spawned", "entity_expired", "entity_state"}


def test_the_recorded_game_reaches_the_agent_as_it_did_from_the_original(here):
    with gzip.open(Path(__file__).parent / "wire/bomberland.jsonl.gz", "rt") as file:
        header, *lines = map(json.loads, file)
    sent, answers = [], {}
    for line in lines:
        if line["dir"] == "to_agent" and line["packet"]["type"] != "info":
            sent.append(line["packet"])
        elif line["dir"] == "from_agent" and line["agent"] == "a":
            answers.setdefault(sent[-1]["payload"].get("tick"), []).append(line["packet"])
    greeting, *ticks, ending, _ = sent
    state = deepcopy(ending["payload"]["initial_state"])
    setup = {**state["agents"]["a"], "settings": {"tick_rate_hz": 50}}
    agent = write_agent(f"for packet in {answers!r}.get(tick, []): wire.send(json.dumps(packet))")

    states, actions = [], []
    with AdapterHost("bomberland", agent) as host:
        host.start(setup)
        host.act(state)
        for tick in ticks:
            apply(state, tick["payload"]["events"])
            state["tick"] = number = tick["payload"]["tick"]
            states.append(deepcopy(state))
            if tick is not ticks[-1]:
                units = state["unit_state"].items()
                able = [key for key, unit in units if unit["hp"] > 0 and unit["stunned"] < number]
                actions.append(host.act(state))
                assert actions[-1] == [each for each in answers.get(number, []) if each["unit_id"] in able]
        winner = ending["payload"]["winning_agent_id"]
        host.end({"a": [1, 2], "b": [2, 1], None: [1, 1]}[winner], state)
        wait_until(lambda: not host.descendants())
    assert any(actions)

    url, our_greeting, *our_ticks, our_ending = heard()
    ours, theirs = (urlsplit(each) for each in (url["payload"], header["urls"]["a"]))
    assert ours.hostname == "127.0.0.1"
    assert parse_qs(ours.query) | {"name": ""} == parse_qs(theirs.query) | {"name": ""}
    assert our_greeting == greeting
    copy = deepcopy(ending["payload"]["initial_state"])
    for our_tick, tick, state in zip(our_ticks, ticks, states, strict=True):
        apply(copy, our_tick["payload"]["events"])
        assert {**copy, "tick": our_tick["payload"]["tick"]} == state
        for event in tick["payload"]["events"]:
            if event["type"] == "unit" and event["data"]["type"] == "move":
                assert event in our_tick["payload"]["events"]
    history = [tick["payload"] for tick in our_ticks if tick["payload"]["events"]]
    assert our_ending == {**ending, "payload": {**ending["payload"], "history": history}}


def test_a_tick_closes_when_the_able_units_have_acted_and_bad_packets_use_up_nothing(here):
    agent = write_agent(f"""
        for junk in ("hello", b"\\xff", "[" * 5000, "[]", '{{"type":"bomb","unit_id":"d"}}',
                     '{{"type":"detonate","coordinates":[1e999,NaN],"unit_id":"c"}}'):
            wire.send(junk)
        wire.send(['{{"type":"bomb",', '"unit_id":"c"}}'])
        {ANSWER}
    """)
    with AdapterHost("bomberland", agent) as host:
        play = begin(host, NEVER, **ENDLESS)
        units = deepcopy(make_game("bomberman", seed=1).observe(0)["unit_state"])
        units["g"]["hp"] = 0
        for tick in range(1, 9):
            assert play(tick, unit_state=units) == [
                {"type": "bomb", "unit_id": "c"},
                {"type": "detonate", "coordinates": [tick, 0], "unit_id": "e"},
            ]
        assert host.log().count("not JSON") == 1


def test_the_agent_is_paused_between_turns(here):
    agent = write_agent(f"{ANSWER}\nwhile True: open('beats', 'a').write('.'), time.sleep(0.002)")
    with AdapterHost("bomberland", agent) as host:
        play = begin(host, 20)
        ticks = iter(range(1, 1000))
        wait_until(lambda: (play(next(ticks)), os.path.exists("beats"))[1])
        wait_until(lambda: has_stopped_growing("beats"), seconds=10)


def test_a_late_agent_catches_up(here):
    """The agent is delayed three times: before its first unit, between units, and while it computes."""
    agent = write_agent("""
        for unit in units:
            while (tick, unit) in [(2, "c"), (14, "e"), (26, "g")] and not os.path.exists(f"go{tick}"):
                if unit != "g": time.sleep(0.01)
            mark(unit, tick)
    """)
    with AdapterHost("bomberland", agent) as host:
        play = begin(host, 25 if LINUX else 5)  # Elsewhere, waiting for a core uses up a tick.
        play(1)
        for late in (2, 14, 26):
            assert "g" not in marks(play(late))
            (here / f"go{late}").touch()
            answered = [marks(play(tick)) for tick in range(late + 1, late + 12)]
            assert answered[0]["g"] == late
            assert answered[-1] == dict.fromkeys("ceg", late + 11)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what an agent is doing")
@pytest.mark.parametrize(
    ("delay", "least", "most"),
    [
        ("if tick % 2: continue", 0, 1),
        ("time.sleep(0.1125)", 9, 12),
        ("until = time.process_time() + 0.1125\nwhile time.process_time() < until: pass", 11, 12),
    ],
    ids=["stands still", "sleeps", "computes"],
)
def test_late_ticks_are_counted_and_standing_still_is_not(here, delay, least, most):
    with AdapterHost("bomberland", write_agent(f"{delay}\n{ANSWER}")) as host:
        play, late = begin(host, 14), 0
        for tick in range(1, 13):
            play(tick)
            late += host.reply["metrics"]["late"]
    assert least <= late <= most


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the wall clock decides")
def test_waiting_for_a_core_costs_no_action(here):
    pin = f"os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])"
    agent = write_agent(f"""
        {pin}
        os.nice(7 * (tick == 1))
        until = time.process_time() + 0.03
        while time.process_time() < until: pass
        {ANSWER}
    """)
    with AdapterHost("bomberland", agent) as host:
        play = begin(host, 10)
        # The hog is in the agent's session, so that the two compete even where each session has a share of its own.
        with subprocess.Popen([sys.executable, "-Sc", f"import os\n{pin}\nwhile True: pass"]) as hog:
            try:
                answered = [marks(play(tick)) for tick in (1, 2, 3)]
            finally:
                hog.kill()
    assert answered == [dict.fromkeys("ceg", tick) for tick in (1, 2, 3)]


def test_adapters_run_side_by_side_and_each_match_has_a_fresh_agent(here):
    agents = [write_agent(name=name) for name in ("a.py", "b.py")]
    with AdapterHost("bomberland", agents[0]) as first, AdapterHost("bomberland", agents[1]) as second:
        plays = [begin(host, NEVER, seat, **ENDLESS) for seat, host in enumerate((first, second))]
        assert [sorted(marks(play(1))) for play in plays] == [["c", "e", "g"], ["d", "f", "h"]]
        old = first.descendants()[-1]
        first.end([1, 1], make_game("bomberman", seed=1).observe(0))
        assert sorted(marks(begin(first, NEVER, 1, **ENDLESS)(1))) == ["d", "f", "h"]
        assert not old.is_running()


def test_an_agent_may_connect_again_but_only_to_its_own_seat_and_its_exit_is_a_crash(here):
    agent = write_agent(f"""
        if tick == 1:
            try:
                with connect(url.replace("role=agent", "role=admin")): pass
            except Exception as error:
                print(error)
        {ANSWER}
        if tick == 2: break
        if tick == 40: os._exit(7)
    """)
    with AdapterHost("bomberland", agent) as host:
        play = begin(host, 50)
        answered = [play(tick) for tick in range(1, 40)]
        assert marks(answered[-1]) == {"c": 39, "e": 39, "g": 39}
        wait_until(lambda: play(40) is None)
        assert host.exit_code() == 7
        assert "no admin or spectator role" in host.log()
        assert "403" in host.log()
    greetings = [each["payload"] for each in heard() if each["type"] == "game_state"]
    assert [each["connection"]["id"] for each in greetings] == [1, 2]
    assert greetings[1]["tick"] >= 2


def test_an_agent_that_never_connects_is_told_the_fix(here):
    with AdapterHost("bomberland", write(here / "agent.py", "import time; time.sleep(60)")) as host:
        assert host.start(make_game("bomberman").setup(0), start_ms=100) is None
        assert "must open the websocket that GAME_CONNECTION_STRING names" in host.log()
    assert not processes_under(here)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what an agent is doing")
def test_a_late_agent_is_named_in_the_terminal_the_report_and_the_matches(command, here):
    write_agent("while True: pass", "slow.py")
    tournament = """
        game: bomberman
        rounds: 1
        options: {max_turns: 5, tick_rate_hz: 100}
        limits: {bank_ms: 5000}
        bots: [random, {path: slow.py, protocol: bomberland}]
        """
    warning = "was late in at least 4 of a match"
    assert f"slow {warning}" in command("run", write(here / "cup.yaml", tournament))
    assert warning in (here / "results/cup/report.html").read_text()
    rows = read_csv("results/cup/matches.csv")
    assert [float(row["metric_late"]) for row in rows if row["bot"] == "slow"] == [1, 1]


def test_silence_is_no_fault_even_if_the_limit_is_shorter_than_a_tick(command, here):
    write_agent("time.sleep(60)", "mute/agent.py")
    write(here / "mute/bot.yaml", "command: python agent.py\nprotocol: bomberland\n")
    limits = ["--turn-ms", 20, "--bank-ms", 500, "--option", "max_turns=22"]
    output = command("play", "bomberman", "mute", "random", *limits)
    assert "timeout" not in output
    assert "has sent nothing in 20 ticks" in output
    assert not processes_under(here)
