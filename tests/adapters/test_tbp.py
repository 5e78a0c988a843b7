"""The `tbp` adapter, with a bot of our own that keeps its game from the protocol's messages alone."""

import json
from pathlib import Path
from random import Random
from textwrap import dedent, indent

import pytest
from adapter_host import AdapterHost, has_stopped_growing
from harness import processes_under, wait_until, write

from arena import make_game
from arena.bots.adapters.tbp_position import Position
from arena.games.tetris.pieces import deal_batch

BOT = """\
import json, os, subprocess, sys, time

SHAPES = dict(I="-1,0 0,0 1,0 2,0", O="0,0 1,0 0,1 1,1", T="-1,0 0,0 1,0 0,1", S="-1,0 0,0 0,1 1,1",
              Z="-1,1 0,1 0,0 1,0", J="-1,1 -1,0 0,0 1,0", L="-1,0 0,0 1,0 1,1")
FACINGS = ["north", "east", "south", "west"]

def say(kind, **fields):
    print(json.dumps(dict(type=kind, **fields)), flush=True)

def cells(type, orientation, x, y):
    offsets = [tuple(map(int, cell.split(","))) for cell in SHAPES[type].split()]
    for _ in range(FACINGS.index(orientation)):
        offsets = [(dy, -dx) for dx, dy in offsets]
    return [(x + dx, y + dy) for dx, dy in offsets]

def drops():
    "Straight drops, low and without holes first."
    tops = [max((y + 1 for y in range(40) if board[y][x]), default=0) for x in range(10)]
    for piece in [queue[0], hold] if hold else queue[:2]:
        for facing in FACINGS:
            for x in range(10):
                shape = cells(piece, facing, x, 0)
                if all(0 <= a < 10 for a, _ in shape):
                    y = max(tops[a] - b for a, b in shape)
                    holes = sum(y + b - tops[a] for a, b in shape if (a, b - 1) not in shape)
                    location = dict(type=piece, orientation=facing, x=x, y=y)
                    yield sum(y + b for _, b in shape) + 8 * holes, dict(location=location, spin="none")

say("info", name="ours", version="1", author="us", features=[])
asked, heard = 0, open("heard", "a", buffering=1)
for line in sys.stdin:
    message = json.loads(line)
    kind = message["type"]
    if kind == "suggest":
        asked += 1
        message["believes"] = dict(board=board, queue=queue, hold=hold)
        moves = [move for _, move in sorted(drops(), key=lambda each: each[0])]
    print(json.dumps(message), file=heard)
{hook}
    if kind == "rules":
        say("ready")
    elif kind == "start":
        board, queue, hold = message["board"], message["queue"], message["hold"]
    elif kind == "stop":
        board = queue = hold = None
    elif kind == "suggest":
        say("suggestion", moves=moves, move_info=dict(nodes=len(moves)))
    elif kind == "new_piece":
        queue.append(message["piece"])
    elif kind == "play":
        location, current = message["move"]["location"], queue.pop(0)
        if location["type"] != current:
            hold, _ = current, hold or queue.pop(0)
        for x, y in cells(**location):
            board[y][x] = location["type"]
        board = [row for row in board if not all(row)]
        board += [[None] * 10 for _ in range(40 - len(board))]
    elif kind == "quit":
        break
"""
AT_ONCE = {"think_ms": 0}


def write_tbp_bot(hook="pass", name="bot.py"):
    return write(Path(name), BOT.format(hook=indent(dedent(hook), " " * 4)))


def heard():
    return [json.loads(line) for line in Path("heard").read_text().splitlines()]


def guideline(seats=1, **options):
    return make_game("tetris", seats=seats, seed=3, preset="guideline", **options)


@pytest.mark.parametrize(
    ("seats", "options"),
    [(1, {}), (2, {}), (1, {"randomizer": "uniform", "preview": 0})],
    ids=["solo", "versus", "uniform"],
)
def test_the_bot_always_knows_its_true_position(here, seats, options):
    game, seat, truths = guideline(seats, max_turns=30, **options), seats - 1, []
    with AdapterHost("tbp", write_tbp_bot()) as host:
        assert host.start(game.setup(seat), seat=seat, params=AT_ONCE) == {
            "ready": True,
            "reuse": True,
            "rereads_params": True,
        }
        while game.to_move():
            truths.append(game.observe(seat)["players"][seat])
            action = host.act(game.observe(seat))
            if seats > 1 and game.turn % 6 == 5:
                for player in game._players:
                    player.pending += 1
            assert game.step(dict.fromkeys(range(seats), action)) == {}
        assert host.reply["debug"]["note"].startswith("nodes: ")
        host.end(game.result().ranks, game.observe(seat))
        wait_until(lambda: not host.descendants())

    messages = heard()
    kinds = [message["type"] for message in messages]
    assert messages[0] == {"type": "rules", "randomizer": game.options.randomizer}
    assert kinds[-2:] == ["stop", "quit"]
    assert kinds.count("start") == kinds.count("stop")
    assert (kinds.count("start") > 1) == (seats > 1)
    assert len(truths) == 30
    assert truths[-1]["lines"]
    assert bool(truths[-1]["hold"]) == bool(game.options.preview)
    beliefs = [message["believes"] for message in messages if message["type"] == "suggest"]
    for belief, truth in zip(beliefs, truths, strict=True):
        rows = ["".join("#" if cell else "." for cell in row) for row in belief["board"]]
        assert rows == truth["field"] + ["." * 10] * (40 - len(truth["field"]))
        assert (belief["queue"], belief["hold"]) == ([truth["piece"], *truth["preview"]], truth["hold"])
    assert any("G" in row for belief in beliefs for row in belief["board"]) == (seats > 1)


def test_the_bot_follows_an_opening_in_which_other_moves_are_played(here):
    game, dice, truths = guideline(), Random(1), []
    with AdapterHost("tbp", write_tbp_bot()) as host:
        host.start(game.setup(0), params=AT_ONCE)
        for turn in range(12):
            truths.append(game.observe(0)["players"][0])
            action = host.act(game.observe(0))
            assert game.step({0: game.sample_action(0, dice) if turn < 6 else action}) == {}
    messages = heard()
    updates = [message["type"] for message in messages if message["type"] in ("start", "play")]
    assert updates[-6:] == ["start", *["play"] * 5]
    for belief, truth in zip(
        (each["believes"] for each in messages if "believes" in each), truths, strict=True
    ):
        rows = ["".join("#" if cell else "." for cell in row) for row in belief["board"]]
        assert rows[: len(truth["field"]) + 1] == [*truth["field"], "." * 10]
        assert (belief["queue"], belief["hold"]) == ([truth["piece"], *truth["preview"]], truth["hold"])


@pytest.mark.parametrize("preview", [0, 5, 6, 14])
def test_each_start_tells_what_is_left_in_the_bag(preview):
    game, position, dice = guideline(preview=preview), Position("seven_bag"), Random(preview)
    sequence, sizes = deal_batch(3, "seven_bag", 0), set()
    for turn in range(11):
        player = game.observe(0)["players"][0]
        start = position.update(player)[-1]
        dealt = turn + bool(player["hold"]) + 1 + preview
        if start["type"] == "start":
            assert start["randomizer"]["type"] == "seven_bag"
            assert sorted(start["randomizer"]["bag_state"]) == sorted(sequence[dealt : dealt // 7 * 7 + 7])
            assert (start["combo"], start["back_to_back"]) == (player["combo"], player["back_to_back"])
            sizes.add(len(start["randomizer"]["bag_state"]))
        action = min((game.sample_action(0, dice) for _ in range(20)), key=lambda each: each["y"])
        assert position.is_legal(action)
        position.play(action)
        game._players[0].pending = 1  # garbage, so that a `start` follows unless a line is cleared
        game.step({0: action})
    assert 7 in sizes
    assert len(sizes) >= 6


def test_empty_suggestions_are_asked_again_and_the_first_legal_move_is_played(here):
    bot = write_tbp_bot("""
        if kind == "suggest":
            print("thinking hard")
            say("weather", moves=[])
            best = moves[0]
            floating = dict(best, location=dict(best["location"], y=9))
            moves = [] if asked < 3 else [7, dict(location=None), floating, dict(best, spin="wild"), *moves]
    """)
    game = guideline()
    with AdapterHost("tbp", bot) as host:
        host.start(game.setup(0), params=AT_ONCE)
        assert game.step({0: host.act(game.observe(0))}) == {}
        assert host.log().count("thinking hard") == 3


@pytest.mark.parametrize(
    ("moves", "reason"),
    [("[]", "no legal suggestion"), ("[dict(moves[0], spin='full')]", 'with spin "none", not "full"')],
)
def test_a_bot_with_no_legal_move_forfeits(here, moves, reason):
    game = guideline()
    with AdapterHost("tbp", write_tbp_bot(f"if kind == 'suggest': moves = {moves}")) as host:
        host.start(game.setup(0), turn_ms=50)
        assert reason in game.step({0: host.act(game.observe(0))})[0]
        assert "suggested no legal move" in host.log()


def test_the_bot_and_its_children_run_only_in_its_turns_and_get_their_thinking_time(here):
    bot = write_tbp_bot("""
        if kind == "rules":
            beat = "while True: open('beats', 'a').write('.'), __import__('time').sleep(0.002)"
            subprocess.Popen([sys.executable, "-Sc", beat])
            while not os.path.exists("beats"): time.sleep(0.01)
            began = time.perf_counter()
        if kind == "suggest":
            print("waited enough:", time.perf_counter() - began >= 0.1, file=sys.stderr)
    """)
    game = guideline()
    with AdapterHost("tbp", bot) as host:
        host.start(game.setup(0))
        for _ in range(2):
            wait_until(lambda: has_stopped_growing("beats"), seconds=10)
            assert game.step({0: host.act(game.observe(0))}) == {}
        assert host.log().count("waited enough: True") == 2


@pytest.mark.parametrize(
    ("hook", "keywords", "message"),
    [
        (None, {"start_ms": 100}, "sent no `info`"),
        ("say('error', reason='unsupported_rules')", {}, "refused the rules ('unsupported_rules')"),
        ("pass", {"params": {"think_ms": 900}, "turn_ms": 1000}, "think_ms must be a number from 0 to 798"),
    ],
)
def test_a_mistake_at_the_start_is_explained(here, hook, keywords, message):
    bot = write_tbp_bot(hook) if hook else write(here / "bot.py", "import sys; sys.stdin.read()")
    with AdapterHost("tbp", bot) as host:
        assert host.start(guideline().setup(0), **keywords) is None
        assert message in host.log()
        assert "Traceback" not in host.log()


def test_in_a_match_the_bots_crash_is_its_own(command, here):
    write_tbp_bot("if asked == 4: raise KeyError('lost my queue')", "old/bot.py")
    write(here / "old/bot.yaml", "command: python bot.py\nprotocol: tbp\nparams: {think_ms: 5}\n")
    output = command("play", "tetris", "old", "baseline", "--option", "preset=guideline")
    assert "exited with code 1: KeyError: 'lost my queue'" in output
    assert not processes_under(here)
