// The replay page draws each `frame()` of the game with the constant `view`. This script may load nothing from
// elsewhere. Frames come in any order and share parts, so keep no state and change none.
//
// The keys of `view`, of which `size` and `draw` are required:
//   size(frame, aspect)             the picture's [width, height] in cells, for a panel of this aspect ratio
//   draw(ctx, frame, scene)         draws on a cleared 2D context whose unit is one cell
//   cell(a, b, frame, seat, scene)  the top left [x, y] of a game's cell, for drawing bots' `debug`
//   wraps                           true if a path may leave by one edge and come back by the other
//   turnsPerSecond                  the normal speed; 5 by default
//   colours                         the seats' colours, in place of the usual ones
//   stats(frame, seat)              a line of text for the seat's panel
//   charts                          names, each with a function (frame, seat) that gives a number to plot
//
// The keys of `scene`:
//   next, progress                  the next frame, and how far play is towards it, from 0 to 1
//   frames, at                      all frames, and this one's index
//   seat, sight, nextSight          the seat whose view is shown, and its `sight` for both frames; else null
//   names, faulted                  by seat: the bot's name, and whether it has a fault in this match
//   dark                            whether the theme is dark
//   width, height, pixel            the picture's size, and that of a screen pixel, in cells
//   drawThoughts()                  draws the bots' `debug` now instead of last
//
// The helpers in `paint`:
//   colour(seat)
//   mark(ctx, seat, x, y, radius)   the shape that tells a seat without its colour
//   text(ctx, text, x, y, size, colour)
//   mix(from, to, share)
const view = {
  turnsPerSecond: 2,
  size: (frame) => [frame.width, frame.height],
  cell: (x, y, frame) => [x, frame.height - 1 - y],

  draw(ctx, frame, scene) {
    ctx.fillStyle = scene.dark ? "#22314f" : "#56658a";
    ctx.fillRect(0, 0, frame.width, frame.height);
    frame.columns.forEach((column, x) => {
      for (let y = 0; y < frame.height; y++) {
        ctx.beginPath();
        ctx.arc(x + 0.5, frame.height - y - 0.5, 0.42, 0, 2 * Math.PI);
        ctx.fillStyle = y < column.length ? paint.colour(column[y]) : scene.dark ? "#060a14" : "#fff";
        ctx.fill();
        if (y < column.length) paint.mark(ctx, column[y], x + 0.5, frame.height - y - 0.5, 0.2);
      }
    });
  },
};
