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
