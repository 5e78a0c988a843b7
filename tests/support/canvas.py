"""Reads what a replay page has drawn."""

_COLOUR_AT = """([x, y, width]) => {
  const canvas = document.getElementById("board"), scale = canvas.width / width;
  const [red, green, blue] = canvas.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data;
  return "#" + [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
}"""


def show(page, path, turn, seat=None):
    page.goto(f"{path.as_uri()}#turn={turn}" + ("" if seat is None else f"&seat={seat}"))
    page.wait_for_selector("body[data-ready]")
    page.wait_for_function("(hash) => document.getElementById('turn').hash === hash", arg=_hash(page))


def _hash(page):
    return "#" + page.url.partition("#")[2]


def colour_at(page, x, y, width):
    """The board's colour at a point, in the units in which it is `width` wide."""
    return page.evaluate(_COLOUR_AT, [x, y, width])


def seat_colour(page, seat):
    return page.evaluate("(seat) => paint.colour(seat)", seat)
