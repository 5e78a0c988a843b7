"""A tick of Bomberman with its state as JSON text, beside Bomberland's own engine."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path
from time import process_time

from arena.games.bomberman import Bomberman
from arena.match.protocol import turn_line
from speed_rows.row import Row, Side

TRACE = Path(__file__).parents[2] / "tests/conformance/traces/bomberman/bench_default.jsonl.gz"
DRIVER = Path(__file__).with_name("programs") / "bomberland.js"
OUR_GAMES = 30


def sides(folder: Path, engine: str) -> tuple[Side, Side]:
    header, *ticks, _ = map(json.loads, gzip.decompress(TRACE.read_bytes()).splitlines())
    start, options, node = header["start"], header["options"], shutil.which("node")
    assert node, "the row bomberman needs node."
    answers = [{0: tick["actions"]["a"], 1: tick["actions"]["b"]} for tick in ticks]

    def play() -> tuple[float, bytes]:
        """The CPU time of a tick, and the last line that a bot would be sent."""
        game = Bomberman.create(map_text=json.dumps(start), **options)
        began = process_time()
        for actions in answers:
            game.step(actions)
            line = turn_line(game.turn + 1, 100, 2000, game.observe_json(0))
        return (process_time() - began) / len(answers), line

    def ours() -> float:
        return sum(play()[0] for _ in range(OUR_GAMES)) / OUR_GAMES

    # The original reads its settings from the environment, and gets no other variable.
    settings = {
        name.upper(): json.dumps(int(it) if isinstance(it, bool) else it) for name, it in options.items()
    }
    settings["TELEMETRY_ENABLED"] = "0"
    job = json.dumps({"start": start, "actions": [tick["actions"] for tick in ticks]}).encode()
    our_end = json.loads(play()[1])["observation"] | {"game_id": start["game_id"]}

    def theirs() -> float:
        command = [node, DRIVER, Path(engine).resolve()]
        done = subprocess.run(command, input=job, env=settings, cwd=folder, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        report = json.loads(done.stdout)
        assert report["state"] == our_end, "the engines ended in different states"
        return report["seconds"]

    return ours, theirs


ROWS = [
    Row("bomberman", "tick", "the original", sides, 4, peer="Bomberland's built folder bomberland-engine")
]
