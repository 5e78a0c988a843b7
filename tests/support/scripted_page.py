"""A replay page of scripted moves, and the colours on its board."""

import json

from harness import arena, write

_BOT = """\
import json, sys

script = json.loads({script!r})
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        replies = script[message["seat"]]
        print(json.dumps(dict(ready=True)), flush=True)
    elif message["type"] == "turn":
        print(json.dumps(replies[min(message["turn"], len(replies)) - 1]), flush=True)
"""

_DRAW = """async (position) => {
  const match = await unpackMatch(document.getElementById("data").textContent);
  const scrub = document.getElementById("scrub");
  scrub.value = Math.floor(position);
  scrub.dispatchEvent(new Event("input"));
  drawBoard(match, { position, viewpoint: null, thoughts: true });
}"""

_READ = """([x, y]) => {
  const board = document.getElementById("board");
  return [...board.getContext("2d").getImageData(x * board.width, y * board.height, 1, 1).data];
}"""


def scripted_page(folder, game, script, *arguments):
    """`script` has each seat's replies, of which the last repeats."""
    bot = write(folder / "scripted.py", _BOT.format(script=json.dumps(script)))
    arena("play", game, *[bot] * len(script), *arguments, "--html", "page.html", cwd=folder)
    return folder / "page.html"


def show(page, path, position):
    """Draw the board after this many turns, which may include part of one."""
    if not page.url.startswith(path.as_uri()):
        page.goto(f"{path.as_uri()}#turn=1")
        page.wait_for_selector("body[data-ready]", state="attached")
    page.evaluate(_DRAW, position)


def colour_at(page, across, down):
    """As #rrggbb, at these shares of the board's width and height."""
    return "#" + bytes(page.evaluate(_READ, [across, down])[:3]).hex()


def blueness(colour):
    red, _, blue = bytes.fromhex(colour[1:])
    return blue - red
