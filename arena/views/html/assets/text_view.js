// This view serves a game with no view.js of its own. Its frames are the lines of Game.draw().
const view = {
  size: (lines) => [Math.max(20, ...lines.map((line) => line.length)) * 0.6 + 2, Math.max(8, lines.length) * 1.2 + 2],

  draw(ctx, lines, { dark, width, height }) {
    ctx.fillStyle = dark ? "#181d27" : "#fff";
    ctx.fillRect(0, 0, width, height);
    const style = { align: "left", weight: 400, family: "ui-monospace, monospace" };
    lines.forEach((line, row) => paint.text(ctx, line, 1, 1.6 + row * 1.2, 1, dark ? "#e9edf5" : "#171b24", style));
  },
};
