// The player and the games' views draw with these helpers. Each seat has a shape as well as a colour.
const paint = {
  colours: ["#2f9bff", "#ff9a1f", "#d873c9", "#e8d640", "#21c2b0", "#b9c2d0", "#8f7bff", "#b3703f", "#a5e3ff", "#ffc2b8"],

  colour(seat) {
    const colours = view.colours ?? paint.colours;
    return colours[seat % colours.length];
  },

  // This adds the seat's shape to the current path.
  shape(ctx, seat, x, y, radius) {
    // Each shape lists its number of corners, the first one's angle, its size, and the radius of a star's inner corners.
    const shapes = [[24, 0, 1], [4, 45, 1.25], [3, 0, 1.3], [4, 0, 1.2], [10, 0, 1.35, 0.5], [3, 180, 1.3],
      [6, 0, 1.1], [8, 0, 1.35, 0.45], [5, 0, 1.15], [8, 45, 1.4, 0.45]];
    const [corners, degrees, size, inner = 1] = shapes[seat % shapes.length];
    for (let corner = 0; corner < corners; corner++) {
      const angle = (degrees / 360 + corner / corners) * 2 * Math.PI;
      const reach = radius * size * (corner % 2 ? inner : 1);
      ctx[corner ? "lineTo" : "moveTo"](x + reach * Math.sin(angle), y - reach * Math.cos(angle));
    }
    ctx.closePath();
  },

  mark(ctx, seat, x, y, radius, outline = "#0009") {
    ctx.beginPath();
    paint.shape(ctx, seat, x, y, radius);
    Object.assign(ctx, { fillStyle: paint.colour(seat), strokeStyle: outline, lineWidth: radius / 4 });
    ctx.fill();
    ctx.stroke();
  },

  // Browsers draw fonts of under a pixel badly, so the text is drawn large and scaled down.
  text(ctx, text, x, y, size, colour, { align = "center", weight = 600, width, family = "system-ui, sans-serif" } = {}) {
    ctx.save();
    ctx.translate(x, y);
    ctx.scale(size / 40, size / 40);
    Object.assign(ctx, { font: `${weight} 40px ${family}`, fillStyle: colour, textAlign: align, textBaseline: "middle" });
    let shown = String(text);
    const fits = () => !width || (ctx.measureText(shown).width * size) / 40 <= width;
    for (let letters = [...shown].slice(0, 80); !fits() && letters.pop(); ) shown = letters.join("") + "…";
    ctx.fillText(shown, 0, 0);
    ctx.restore();
  },

  // This returns the outline of a grid's solid cells, shrunk by `inset`, with round corners. Nothing outside the grid is solid.
  outline(width, height, isSolid, inset, radius) {
    const solid = (x, y) => x >= 0 && y >= 0 && x < width && y < height && isSolid(x, y);
    const ways = [[1, 0], [0, 1], [-1, 0], [0, -1]], path = new Path2D(), walked = new Set(), reach = 0.5 - inset;
    // An edge is a solid cell and a direction, with an open cell on the left.
    for (let edge = 0; edge < width * height * 4; edge++) {
      let way = edge % 4, x = (edge >> 2) % width, y = Math.floor(edge / 4 / width), [dx, dy] = ways[way];
      if (walked.has(edge) || !solid(x, y) || solid(x + dy, y - dx)) continue;
      path.moveTo(x + 0.5 + dy * reach, y + 0.5 - dx * reach);
      for (let at = edge; !walked.has(at); at = (y * width + x) * 4 + way) {
        walked.add(at);
        const turn = !solid(x + dx, y + dy) ? 1 : solid(x + dx + dy, y + dy - dx) ? -1 : 0, ahead = 0.5 - turn * inset;
        const cornerX = x + 0.5 + dx * ahead + dy * reach, cornerY = y + 0.5 + dy * ahead - dx * reach;
        if (turn < 1) [x, y] = [x + dx - turn * dy, y + dy + turn * dx];
        [dx, dy] = ways[(way = (way + turn + 4) % 4)];
        if (turn) path.arcTo(cornerX, cornerY, cornerX + dx, cornerY + dy, radius);
      }
      path.closePath();
    }
    return path;
  },

  mix: (from, to, share) => from + (to - from) * share,

  // This gives a canvas its size on the page, at the screen's resolution, and clears it.
  context(canvas, width, height) {
    const [across, down] = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    const ctx = canvas.getContext("2d");
    ctx.reset();
    ctx.scale(across / width, down / height);
    return ctx;
  },
};
