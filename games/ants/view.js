// Draws Ants on the replay page. The map is a torus, so a pale margin round it repeats the opposite edges.
const MARGIN = 2;
const STEPS = { n: [-1, 0], e: [0, 1], s: [1, 0], w: [0, -1], "-": [0, 0] };
// An ant is drawn in its seat's shape if a square is at least SHAPED pixels wide, and with legs from LEGGED pixels on.
const SHAPED = 5, LEGGED = 10;

const view = {
  turnsPerSecond: 8,
  wraps: true,
  size: ({ rows, cols }) => [cols + 2 * MARGIN, rows + 2 * MARGIN],
  cell: (row, col) => [col + MARGIN, row + MARGIN],

  charts: { Ants: (frame, seat) => frame.ants.reduce((count, ant) => count + (ant[2] === seat), 0) },

  stats(frame, seat) {
    const count = (things, noun) => {
      const owned = things.filter((thing) => thing[2] === seat).length;
      return `${owned} ${noun}${owned === 1 ? "" : "s"}`;
    };
    if (frame.status[seat] === "eliminated") return "eliminated";
    return `${count(frame.ants, "ant")} · ${count(frame.hills, "hill")} · hive ${frame.hives[seat]}`;
  },

  draw(ctx, frame, scene) {
    const tones = scene.dark
      ? { land: "#443a2d", grit: "#554938", beach: "#574a37", water: "#123554", shore: "#3f79a6", mound: "#7a6040",
        ink: "#f4efe4", rim: "#0c0a08", veil: "#0e111799", fog: [6, 8, 12, 140], unknown: [6, 8, 12, 255] }
      : { land: "#f3ead3", grit: "#e0d3b2", beach: "#e3d3a8", water: "#93bfd9", shore: "#5c93b8", mound: "#bd9a62",
        ink: "#241c12", rim: "#241c12", veil: "#f4f5f8a0", fog: [70, 78, 96, 85], unknown: [112, 119, 135, 255] };
    const seen = (kind) => frame[kind].filter((_, index) => !scene.sight || scene.sight[kind][index] === "1");
    const ants = seen("ants"), dead = seen("dead");
    ctx.drawImage(this.ground(ctx.canvas, frame, scene, tones), 0, 0, scene.width, scene.height);
    if (scene.sight) this.drawFog(ctx, frame, ants, scene, tones);
    Object.assign(ctx, { lineCap: "round", lineJoin: "round" });
    // Bots are not told of razed hills.
    for (const hill of scene.sight ? [] : frame.razed) this.drawHill(ctx, hill, true, frame, scene, tones);
    for (const hill of seen("hills")) this.drawHill(ctx, hill, false, frame, scene, tones);
    scene.drawThoughts();
    this.drawFood(ctx, seen("food"), frame, scene, tones);
    this.drawFights(ctx, dead, ants, frame, scene, tones);
    this.drawAnts(ctx, frame, scene, tones);
    this.drawMargin(ctx, frame, scene, tones);
  },

  wrap: (value, size) => ((value % size) + size) % size,

  // Returns every point on or near the canvas at which a square's centre appears. The margin repeats some squares.
  places(row, col, { rows, cols }) {
    const found = [], first = (value, size) => this.wrap(value + MARGIN + 2.5, size) - 2;
    for (let y = first(row, rows); y < rows + 2 * MARGIN + 2; y += rows) {
      for (let x = first(col, cols); x < cols + 2 * MARGIN + 2; x += cols) found.push([x, y]);
    }
    return found;
  },

  // Land and water never change, so they are painted once for each size and theme.
  ground({ width: across, height: down }, { terrain, rows, cols }, { width, height, pixel, dark }, tones) {
    const key = `${across} ${down} ${dark}`;
    if (this.painted?.key === key) return this.painted.canvas;
    const canvas = new OffscreenCanvas(across, down), ctx = canvas.getContext("2d");
    this.painted = { key, canvas };
    ctx.scale(across / width, down / height);
    ctx.fillStyle = tones.land;
    ctx.fillRect(0, 0, width, height);
    ctx.fillStyle = tones.grit;
    for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) ctx.fillRect(x - 0.06, y - 0.06, 0.12, 0.12);
    // The water is outlined one square beyond the canvas, so that no shore is drawn along the canvas's edge.
    const isWater = (x, y) => terrain[this.wrap(y - MARGIN - 1, rows)][this.wrap(x - MARGIN - 1, cols)] === "%";
    const water = paint.outline(width + 2, height + 2, isWater, 0.03, 0.42);
    ctx.translate(-1, -1);
    Object.assign(ctx, { strokeStyle: tones.beach, lineWidth: 0.55, fillStyle: tones.water });
    ctx.stroke(water);
    ctx.fill(water);
    Object.assign(ctx, { strokeStyle: tones.shore, lineWidth: Math.max(0.1, 0.8 * pixel) });
    ctx.stroke(water);
    return canvas;
  },

  drawFog(ctx, { rows, cols, viewradius2 }, ants, { seat, sight, width, height }, tones) {
    const lit = new Uint8Array(rows * cols), reach = Math.min(rows, Math.floor(Math.sqrt(viewradius2)));
    for (const [row, col] of ants.filter((ant) => ant[2] === seat)) {
      for (let down = -reach; down <= reach; down++) {
        const half = Math.min(cols, Math.floor(Math.sqrt(viewradius2 - down * down))), start = this.wrap(row + down, rows) * cols;
        for (let at = col - half; at <= col + half; at++) lit[start + ((at + cols) % cols)] = 1;
      }
    }
    const fog = new ImageData(width, height);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const row = this.wrap(y - MARGIN, rows), col = this.wrap(x - MARGIN, cols);
        if (!lit[row * cols + col]) fog.data.set(sight.explored[row][col] === "1" ? tones.fog : tones.unknown, 4 * (y * width + x));
      }
    }
    this.fog ??= new OffscreenCanvas(width, height);
    this.fog.getContext("2d").putImageData(fog, 0, 0);
    ctx.imageSmoothingEnabled = false;
    ctx.drawImage(this.fog, 0, 0);
  },

  drawHill(ctx, [row, col, seat], razed, frame, { pixel }, tones) {
    const radius = Math.max(1.5, Math.min(3, 9 * pixel));
    for (const [x, y] of this.places(row, col, frame)) {
      ctx.save();
      ctx.translate(x, y);
      ctx.scale(radius, radius);
      ctx.beginPath();
      ctx.arc(0, 0, 1, 0, 2 * Math.PI);
      Object.assign(ctx, { fillStyle: tones.mound + (razed ? "55" : ""), strokeStyle: paint.colour(seat), lineWidth: razed ? 0.16 : 0.26 });
      ctx.setLineDash(razed ? [0.22, 0.408] : []);
      ctx.fill();
      ctx.stroke();
      ctx.setLineDash([]);
      ctx.beginPath();
      if (razed) this.cross(ctx, 0, 0, 0.45);
      else paint.shape(ctx, seat, 0, 0, 0.48);
      Object.assign(ctx, { fillStyle: "#17110a", strokeStyle: tones.ink, lineWidth: 0.16 });
      ctx[razed ? "stroke" : "fill"]();
      ctx.restore();
    }
  },

  drawFood(ctx, food, frame, { pixel }, tones) {
    const length = Math.max(0.42, 1.7 * pixel);
    Object.assign(ctx, { fillStyle: "#fffdf2", strokeStyle: tones.rim, lineWidth: Math.max(0.09, 0.6 * pixel) });
    for (const [x, y] of food.flatMap(([row, col]) => this.places(row, col, frame))) {
      ctx.beginPath();
      ctx.ellipse(x, y, length, length * 0.66, -0.7, 0, 2 * Math.PI);
      ctx.fill();
      ctx.stroke();
    }
  },

  // Each ant that has just died is drawn as a cross in a flash, with a line to the enemies that were in range.
  drawFights(ctx, dead, ants, frame, { progress, pixel }, tones) {
    const gap = (from, to, size) => this.wrap(to - from + (size >> 1), size) - (size >> 1);
    const heap = ([row, col]) => dead.filter((other) => other[0] === row && other[1] === col);
    const fallen = new Set(dead.filter((ant) => heap(ant).length === 1)), fighters = [...ants, ...fallen];
    const flashes = new Path2D(), blows = new Path2D(), crosses = frame.scores.map(() => new Path2D());
    for (const ant of dead) {
      const [row, col, seat] = ant, radius = Math.max(0.85, 4 * pixel) * (1 + progress / 2);
      // The crosses of ants that collided on one square stand side by side.
      const reach = Math.max(0.32, 1.6 * pixel), aside = reach * (2 * heap(ant).indexOf(ant) + 1 - heap(ant).length);
      const foes = (fallen.has(ant) ? fighters : [])
        .filter((other) => other[2] !== seat)
        .map((other) => [gap(col, other[1], frame.cols), gap(row, other[0], frame.rows)])
        .filter(([dx, dy]) => dx * dx + dy * dy <= frame.attackradius2);
      for (const [x, y] of this.places(row, col, frame)) {
        flashes.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius);
        this.cross(crosses[seat], x + aside, y, reach);
        for (const [dx, dy] of foes) {
          blows.moveTo(x, y);
          blows.lineTo(x + dx, y + dy);
        }
      }
    }
    ctx.save();
    Object.assign(ctx, { globalAlpha: 1 - progress * progress, fillStyle: `${tones.ink}38`, strokeStyle: tones.ink, lineWidth: Math.max(0.08, pixel) });
    ctx.fill(flashes);
    ctx.stroke(blows);
    crosses.forEach((cross, seat) => {
      for (const [strokeStyle, lineWidth] of [[tones.rim, 0.36], [paint.colour(seat), 0.2]]) Object.assign(ctx, { strokeStyle, lineWidth }).stroke(cross);
    });
    ctx.restore();
  },

  drawAnts(ctx, frame, scene, tones) {
    const { sight, progress, pixel, next } = scene, pixels = 1 / pixel, figures = [];
    frame.ants.forEach(([row, col, seat], index) => {
      if (sight?.ants[index] === "0") return;
      // A paused seat's view must not give away where an enemy is about to go.
      const known = next !== frame && (progress || !sight || seat === scene.seat);
      const [down, right] = STEPS[known ? next.steps[index] : "-"];
      for (const [x, y] of this.places(row + down * progress, col + right * progress, frame)) {
        figures.push({ seat, x, y, angle: Math.atan2(right, 0 - down), stride: down || right ? progress : 0 });
      }
    });
    // All legs are drawn first, or in a crowd they would cover the bodies.
    if (pixels >= LEGGED) for (const figure of figures) this.drawLegs(ctx, figure, scene.dark ? paint.colour(figure.seat) : tones.rim);
    for (const { seat, x, y, angle } of figures) {
      if (pixels >= LEGGED) {
        // The abdomen has the seat's shape. It stays upright, since two seats' shapes may differ only by a rotation.
        const [dx, dy] = [Math.sin(angle), -Math.cos(angle)];
        this.drawSpeck(ctx, seat, x + 0.36 * dx, y + 0.36 * dy, 0.22, tones);
        paint.mark(ctx, seat, x - 0.18 * dx, y - 0.18 * dy, 0.34, tones.rim);
      } else if (pixels >= SHAPED) paint.mark(ctx, seat, x, y, 0.5, tones.rim);
      else this.drawSpeck(ctx, seat, x, y, Math.max(0.55, 1.7 * pixel), tones);
    }
  },

  drawSpeck(ctx, seat, x, y, radius, tones) {
    ctx.beginPath();
    ctx.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(ctx, { fillStyle: paint.colour(seat), strokeStyle: tones.rim, lineWidth: radius / 4 });
    ctx.fill();
    ctx.stroke();
  },

  drawLegs(ctx, { x, y, angle, stride }, colour) {
    const swing = 0.13 * Math.sin(stride * 2 * Math.PI);
    ctx.save();
    ctx.translate(x, y);
    ctx.rotate(angle);
    ctx.scale(1.1, 1.1);
    ctx.beginPath();
    for (const side of [-1, 1]) {
      for (const leg of [-1, 0, 1]) {
        ctx.moveTo(0, -0.1);
        ctx.lineTo(side * 0.36, leg * 0.17 - 0.14);
        ctx.lineTo(side * 0.52, leg * 0.38 - 0.05 + side * (leg ? swing : -swing));
      }
      ctx.moveTo(0, -0.4);
      ctx.lineTo(side * 0.2, -0.68);
    }
    Object.assign(ctx, { strokeStyle: colour, lineWidth: 0.06 });
    ctx.stroke();
    ctx.restore();
  },

  drawMargin(ctx, { rows, cols }, { width, height, pixel }, tones) {
    ctx.beginPath();
    ctx.rect(0, 0, width, height);
    ctx.rect(MARGIN, MARGIN, cols, rows);
    Object.assign(ctx, { fillStyle: tones.veil, strokeStyle: `${tones.ink}44`, lineWidth: pixel });
    ctx.fill("evenodd");
    ctx.strokeRect(MARGIN, MARGIN, cols, rows);
  },

  cross(path, x, y, reach) {
    for (const side of [-1, 1]) {
      path.moveTo(x - reach, y - side * reach);
      path.lineTo(x + reach, y + side * reach);
    }
  },
};
