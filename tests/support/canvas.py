"""Reads what a replay page has drawn."""

_COLOUR_AT = """([x, y, width]) => {
  const canvas = document.getElementById("board"), scale = canvas.width / width;
  const [red, green, blue] = canvas.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data;
  return "#" + [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
}"""


def show(page, path, turn, seat=None):
    # The page rewrites its address a little after each change, so `page.url` may still name the turn before.
    wanted = f"#turn={turn}" + ("" if seat is None else f"&seat={seat}")
    page.goto(path.as_uri() + wanted)
    page.wait_for_selector("body[data-ready]")
    page.wait_for_function("(hash) => document.getElementById('turn').hash === hash", arg=wanted)


def colour_at(page, x, y, width):
    """The board's colour at a point, in the units in which it is `width` wide."""
    return page.evaluate(_COLOUR_AT, [x, y, width])


def seat_colour(page, seat):
    return page.evaluate("(seat) => paint.colour(seat)", seat)
