// Draws Tron on the replay page: the walls, and a glowing trail behind each cycle.
const view = {
  turnsPerSecond: 10,
  size: ({ walls }) => [walls[0].length, walls.length],
  cell: (x, y) => [x, y],

  draw(ctx, frame, scene) {
    this.drawGrid(ctx, frame.walls, scene);
    scene.drawThoughts();
    const trails = frame.trails.map((trail, seat) => {
      const [x, y] = trail.at(-1), [toX, toY] = scene.next.trails[seat].at(-1);
      const head = [paint.mix(x, toX, scene.progress), paint.mix(y, toY, scene.progress)];
      return [...trail, head].map((cell) => cell.map((edge) => edge + 0.5));
    });
    trails.forEach((trail, seat) => this.drawTrail(ctx, trail, seat, frame.alive[seat], scene));
    trails.forEach((trail, seat) => {
      if (!frame.alive[seat]) this[scene.faulted[seat] ? "drawFault" : "drawCrash"](ctx, ...trail.at(-1), seat, scene);
    });
    trails.forEach((trail, seat) => {
      if (frame.alive[seat]) paint.mark(ctx, seat, ...trail.at(-1), 0.46, scene.dark ? "#fff" : "#111827");
    });
  },

  drawGrid(ctx, walls, { dark, width, height, pixel }) {
    const [floor, grid, wall, rim] = dark
      ? ["#060a14", "#13203a", "#22314f", "#4a69a5"]
      : ["#fff", "#e2e8f3", "#56658a", "#36425f"];
    ctx.fillStyle = floor;
    ctx.fillRect(0, 0, width, height);
    ctx.fillStyle = grid;
    for (let x = 1; x < width; x++) ctx.fillRect(x - pixel / 2, 0, pixel, height);
    for (let y = 1; y < height; y++) ctx.fillRect(0, y - pixel / 2, width, pixel);
    ctx.beginPath();
    walls.forEach((row, y) => {
      for (const run of row.matchAll(/#+/g)) ctx.rect(run.index, y, run[0].length, 1);
    });
    // The fill covers the strokes between walls, which leaves an outline.
    Object.assign(ctx, { fillStyle: wall, strokeStyle: rim, lineWidth: 3 * pixel });
    ctx.stroke();
    ctx.fill();
  },

  drawTrail(ctx, trail, seat, alive, { dark }) {
    const line = new Path2D(), colour = paint.colour(seat);
    for (const point of trail) line.lineTo(...point);
    Object.assign(ctx, { lineCap: "round", lineJoin: "round" });
    const layers = [[0.95, colour, 0.12], [0.7, colour, 0.22], [0.42, colour, 1], [0.12, "#fff", dark ? 0.85 : 0.6]];
    for (const [lineWidth, strokeStyle, alpha] of layers) {
      Object.assign(ctx, { lineWidth, strokeStyle, globalAlpha: alpha * (alive ? 1 : 0.55) });
      ctx.stroke(line);
    }
    ctx.globalAlpha = 1;
    paint.mark(ctx, seat, ...trail[0], 0.3);
  },

  // A cycle whose bot had a fault has hit nothing, so it gets a warning sign instead of an explosion.
  drawFault(ctx, x, y, seat, { dark }) {
    ctx.beginPath();
    ctx.arc(x, y, 0.55, 0, 2 * Math.PI);
    Object.assign(ctx, { fillStyle: dark ? "#060a14" : "#fff", strokeStyle: paint.colour(seat), lineWidth: 0.16 });
    ctx.fill();
    ctx.stroke();
    paint.text(ctx, "!", x, y + 0.05, 0.85, dark ? "#fff" : "#111827", { weight: 800 });
  },

  drawCrash(ctx, x, y, seat, { dark }) {
    ctx.beginPath();
    for (let spike = 0; spike < 16; spike++) {
      const angle = (spike * Math.PI) / 8, reach = spike % 2 ? 0.36 : spike % 4 ? 0.65 : 0.85;
      ctx.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
    }
    ctx.fillStyle = dark ? "#fff" : "#111827";
    ctx.fill();
    paint.mark(ctx, seat, x, y, 0.24);
  },
};
