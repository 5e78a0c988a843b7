// Draws Bomberman on the replay page. Each sprite is drawn around (0, 0), in a cell of side 1.
const RIM = 0.3, BANNER = 0.75;
const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const INK = "#141824";

const seatOf = (owned) => "ab".indexOf(owned.agent_id);
const isBlast = (entity) => entity?.type === "x" && "expires" in entity;
const isFire = (entity) => entity?.type === "x" && !isBlast(entity);
const lasts = (until, { tick }) => tick > 0 && until >= tick;

const pen = {
  box(ctx, colour, x, y, width, height, radius = 0) {
    ctx.beginPath();
    ctx.roundRect(x, y, width, height, radius);
    ctx.fillStyle = colour;
    ctx.fill();
  },
  disc(ctx, colour, x, y, across, down = across) {
    ctx.beginPath();
    ctx.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
    ctx.fillStyle = colour;
    ctx.fill();
  },
  // Strokes the outline of the shape that was drawn last.
  edge(ctx, strokeStyle, lineWidth) {
    Object.assign(ctx, { strokeStyle, lineWidth }).stroke();
  },
  line(ctx, colour, width, path) {
    Object.assign(ctx, { strokeStyle: colour, lineWidth: width }).stroke(new Path2D(path));
  },
  fill(ctx, colour, path) {
    Object.assign(ctx, { fillStyle: colour }).fill(new Path2D(path));
  },
  star(ctx, colour, x, y, spikes, outer, inner, turn = 0) {
    ctx.beginPath();
    for (let corner = 0; corner < 2 * spikes; corner++) {
      const angle = turn + (corner * Math.PI) / spikes, reach = corner % 2 ? inner : outer;
      ctx.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
    }
    ctx.fillStyle = colour;
    ctx.fill();
  },
};

const sprites = {
  metal(ctx) {
    pen.box(ctx, "#2a3242", -0.5, -0.5, 1, 1, 0.06);
    pen.box(ctx, "#6b7890", -0.47, -0.48, 0.94, 0.84, 0.06);
    pen.box(ctx, "#4d586e", -0.27, -0.3, 0.54, 0.48, 0.04);
    for (const x of [-0.37, 0.37]) for (const y of [-0.38, 0.26]) pen.disc(ctx, "#c5cede", x, y, 0.04);
  },

  wood(ctx, damage, hp) {
    pen.box(ctx, "#6d4520", -0.45, -0.45, 0.9, 0.92, 0.07);
    pen.box(ctx, "#b98a52", -0.43, -0.44, 0.86, 0.8, 0.06);
    pen.line(ctx, "#8f6233", 0.025, "M-.17 -.36V.28M0 -.36V.28M.17 -.36V.28");
    pen.line(ctx, "#d6ac74", 0.1, "M-.34 .27L.34 -.35H-.34V.27H.34V-.35");
    if (hp > 1 || damage) this.wear(ctx, damage, hp);
  },

  ore(ctx, damage, hp) {
    ctx.scale(1 - 0.18 * damage, 1 - 0.18 * damage);
    pen.fill(ctx, "#5e5a60", "M-.46 -.2L-.26 -.45H.22L.46 -.22V.3L.3 .46H-.3L-.46 .3Z");
    pen.fill(ctx, "#928d91", "M-.44 -.2L-.25 -.44H.21L.44 -.22V.18L.27 .34H-.28L-.44 .18Z");
    pen.fill(ctx, "#aea9ab", "M-.44 -.2L-.25 -.44H.21L.1 -.22L-.2 -.14Z");
    this.wear(ctx, damage, hp);
  },

  // Draws cracks for the hits that a block has taken, and a nugget for each hit point that it has left.
  wear(ctx, damage, hp) {
    if (damage > 0) pen.line(ctx, "#2b272d", 0.045, "M.14 -.43L.02 -.26L.16 -.14L.1 -.05M.16 -.14L.34 -.16");
    if (damage > 0.5) pen.line(ctx, "#2b272d", 0.045, "M-.43 -.08L-.24 0L-.28 .16L-.12 .34M.43 .12L.24 .16L.2 .33");
    if (hp > 3) return paint.text(ctx, hp, 0, 0.04, 0.42, "#ffe9a3", { weight: 800 });
    for (let nugget = 0; nugget < hp; nugget++) {
      pen.star(ctx, "#f3d98b", (nugget - (hp - 1) / 2) * 0.22, 0.09, 2, 0.085, 0.11);
    }
  },

  pickup(ctx, type, time, left) {
    ctx.translate(0, 0.03 * Math.sin(time * 0.8));
    if (left < 8) ctx.globalAlpha = 0.65 + 0.3 * Math.cos(time * 2.5);
    pen.box(ctx, { a: "#ffe45c", bp: "#8a2fc4", fp: "#0b7f9b" }[type], -0.35, -0.35, 0.7, 0.7, 0.18);
    pen.edge(ctx, INK, 0.12);
    ctx.fill();
    pen.edge(ctx, "#fff", 0.055);
    if (type === "a") {
      pen.disc(ctx, INK, -0.05, 0.06, 0.18);
      pen.line(ctx, INK, 0.06, "M.08 -.17H.24M.16 -.25V-.09");
    } else if (type === "bp") {
      pen.star(ctx, "#ffd23c", 0, 0, 8, 0.29, 0.14);
      pen.disc(ctx, "#fff", 0, 0, 0.08);
    } else {
      for (let arm = 0; arm < 6; arm++) {
        pen.line(ctx, "#fff", 0.045, "M0 0V-.25M-.07 -.21L0 -.14L.07 -.21");
        ctx.rotate(Math.PI / 3);
      }
    }
  },

  bomb(ctx, bomb, time) {
    const left = Math.max(0, (bomb.expires - time) / (bomb.expires - bomb.created));
    const throb = 1 + 0.05 * Math.sin(40 * (1 - left) ** 2);
    ctx.scale(throb, throb);
    pen.disc(ctx, INK, 0, 0.04, 0.33);
    pen.edge(ctx, "#ffffffa0", 0.03);
    pen.disc(ctx, "#ffffff55", -0.15, -0.12, 0.06);
    paint.mark(ctx, seatOf(bomb), 0, 0.04, 0.16);
    paint.text(ctx, bomb.unit_id, 0, 0.03, 0.26, INK, { weight: 800 });
    this.fuse(ctx, bomb, left, time);
  },

  // The fuse is coiled round the bomb, and burns back to the cap as the bomb's time runs out.
  fuse(ctx, bomb, left, time) {
    const top = -Math.PI / 2, end = top + 1.9 * Math.PI * left;
    ctx.beginPath();
    ctx.arc(0, 0.04, 0.42, top, end);
    pen.edge(ctx, INK, 0.12);
    pen.edge(ctx, paint.colour(seatOf(bomb)), 0.07);
    pen.box(ctx, "#aab3c5", -0.08, -0.43, 0.16, 0.16, 0.03);
    const x = 0.42 * Math.cos(end), y = 0.04 + 0.42 * Math.sin(end);
    pen.star(ctx, "#ff5a1f", x, y, 6, 0.17, 0.08, time * 2);
    pen.disc(ctx, "#fff6b0", x, y, 0.065);
  },

  fire(ctx, time, cell) {
    pen.box(ctx, "#571016", -0.505, -0.505, 1.01, 1.01);
    const flame = "M0 .42C-.5 .4 -.42 -.02 -.24 -.2Q-.2 -.04 -.12 -.04Q-.14 -.3 .06 -.46Q.08 -.22 .26 -.08C.46 .1 .4 .42 0 .42";
    ctx.transform(cell % 2 ? 1 : -1, 0, 0.1 * Math.sin(time * 1.3 + cell * 2.4), 1 + 0.08 * Math.sin(time * 1.9 + cell), 0, 0);
    pen.fill(ctx, "#c92f1c", flame);
    ctx.transform(0.55, 0, 0, 0.55, 0, 0.17);
    pen.fill(ctx, "#f7762b", flame);
  },

  grave(ctx, unit) {
    pen.disc(ctx, "#0004", 0, 0.38, 0.42, 0.1);
    pen.box(ctx, "#dfe3ea", -0.3, -0.4, 0.6, 0.8, [0.3, 0.3, 0.03, 0.03]);
    pen.edge(ctx, INK, 0.045);
    pen.line(ctx, INK, 0.055, "M0 -.3V-.03M-.1 -.21H.1");
    paint.mark(ctx, seatOf(unit), 0, 0.19, 0.14);
    paint.text(ctx, unit.unit_id, 0, 0.18, 0.24, INK, { weight: 800 });
  },

  // The head has the seat's shape, and the face is the unit's letter under two eyes.
  unit(ctx, unit, [dx, dy], stride) {
    const seat = seatOf(unit), colour = paint.colour(seat);
    pen.disc(ctx, "#0004", 0, 0.4, 0.36, 0.09);
    for (const side of [-1, 1]) {
      pen.disc(ctx, INK, side * 0.17, 0.38 + side * 0.06 * stride, 0.13, 0.08);
      pen.disc(ctx, "#fff", side * 0.41, 0.14 - side * 0.08 * stride, 0.08);
      pen.edge(ctx, INK, 0.035);
    }
    ctx.translate(0, -0.05 * Math.abs(stride));
    ctx.beginPath();
    paint.shape(ctx, seat, 0, -0.02, 0.385);
    pen.edge(ctx, "#fff", 0.14);
    Object.assign(ctx, { fillStyle: colour }).fill();
    pen.edge(ctx, INK, 0.05);
    pen.box(ctx, "#fff4e2", -0.23 + 0.04 * dx, -0.29, 0.46, 0.22, 0.1);
    for (const side of [-1, 1]) pen.disc(ctx, INK, side * 0.09 + 0.09 * dx, -0.18 - 0.03 * dy, 0.04, 0.07);
    paint.text(ctx, unit.unit_id, 0, "gjpqy".includes(unit.unit_id) ? 0.07 : 0.13, 0.42, INK, { weight: 800 });
  },

  ice(ctx) {
    pen.box(ctx, "#bdf1ff60", -0.47, -0.47, 0.94, 0.94, 0.1);
    pen.edge(ctx, "#0b7f9b", 0.09);
    pen.edge(ctx, "#fff", 0.04);
    pen.line(ctx, "#fff", 0.05, "M-.36 -.16L-.16 -.36M.18 .36L.36 .18");
  },

  shield(ctx, time) {
    pen.disc(ctx, `rgb(255 255 255 / ${0.14 + 0.12 * Math.sin(time * 3)})`, 0, 0, 0.58);
    pen.edge(ctx, INK, 0.09);
    pen.edge(ctx, "#fff27a", 0.05);
  },

  hearts(ctx, hp, full) {
    const shown = full > 4 ? 1 : full, width = full > 4 ? 0.8 : shown * 0.25 + 0.08;
    pen.box(ctx, "#141824e0", -width / 2, -0.72, width, 0.27, 0.13);
    if (full > 4) paint.text(ctx, hp, 0.12, -0.575, 0.24, "#fff", { weight: 800 });
    for (let heart = 0; heart < shown; heart++) {
      const x = -width / 2 + 0.165 + heart * 0.25;
      pen.fill(ctx, heart < hp ? "#ff8fa3" : "#4a5165", `M${x} -.49c-.2 -.13 -.07 -.25 0 -.15c.07 -.1 .2 .02 0 .15`);
    }
  },
};

const view = {
  turnsPerSecond: 8,
  size: ({ width, height }) => [width + 2 * RIM, height + BANNER + RIM],
  cell: (x, y, { height }) => [RIM + x, BANNER + height - 1 - y],

  stats(frame, seat) {
    const team = Object.values(frame.units).filter((unit) => seatOf(unit) === seat);
    const state = (unit) => (unit.hp > 0 ? `${unit.hp} hp${lasts(unit.stunned, frame) ? " frozen" : ""}` : "dead");
    return team.map((unit) => `${unit.unit_id}: ${state(unit)}`).join(" · ");
  },

  draw(ctx, frame, scene) {
    Object.assign(ctx, { lineCap: "round", lineJoin: "round" });
    const time = frame.tick + scene.progress;
    const at = (place, draw) => {
      const [left, top] = this.cell(...(Array.isArray(place) ? place : this.tile(place, frame)), frame);
      ctx.save();
      ctx.translate(left + 0.5, top + 0.5);
      draw();
      ctx.restore();
    };
    const entities = Object.entries(frame.entities).map(([cell, entity]) => [+cell, entity]);
    this.drawFloor(ctx, frame, scene);
    for (const [cell, entity] of entities) at(cell, () => this.drawGround(ctx, cell, entity, time, scene));
    for (const [cell, tick] of Object.entries(frame.fire_due)) {
      at(+cell, () => {
        ctx.globalAlpha = Math.max(0.25, 1 - (tick - time) / 10);
        pen.box(ctx, "#c92f1c70", -0.45, -0.45, 0.9, 0.9, 0.08);
        pen.edge(ctx, "#f7762b", 0.07);
      });
    }
    scene.drawThoughts();
    this.drawBlasts(ctx, entities.filter(([, entity]) => isBlast(entity)), frame, scene, at);
    this.drawDebris(ctx, frame, scene, at);
    for (const [cell, entity] of entities) if (entity.type === "b") at(cell, () => sprites.bomb(ctx, entity, time));
    this.drawUnits(ctx, frame, scene, at);
  },

  tile: (cell, { width }) => [cell % width, Math.floor(cell / width)],

  drawFloor(ctx, { width, height, tick, fire_starts }, scene) {
    const [even, odd] = scene.dark ? ["#223a2d", "#274233"] : ["#cfe8b4", "#c3e0a5"];
    pen.box(ctx, "#222938", 0, 0, scene.width, scene.height);
    pen.box(ctx, even, RIM, BANNER, width, height);
    ctx.fillStyle = odd;
    for (let y = 0; y < height; y++) for (let x = y % 2; x < width; x += 2) ctx.fillRect(RIM + x, BANNER + y, 1, 1);
    const left = fire_starts - tick, label = left > 0 ? `Fire in ${left}` : "Fire!", bar = width - 2.6;
    paint.text(ctx, label, RIM, BANNER / 2 + 0.02, 0.4, left > 0 ? "#e9edf5" : "#ffab5c", { align: "left", width });
    if (bar <= 0) return;
    pen.box(ctx, "#3a445a", RIM + 2.6, BANNER / 2 - 0.07, bar, 0.14, 0.07);
    pen.box(ctx, "#e5482a", RIM + 2.6, BANNER / 2 - 0.07, bar * Math.min(1, tick / fire_starts), 0.14, 0.07);
  },

  drawGround(ctx, cell, entity, time, { frames }) {
    const { type, hp } = entity;
    if (type === "m") sprites.metal(ctx);
    else if (type === "w" || type === "o") sprites[type === "w" ? "wood" : "ore"](ctx, 1 - hp / frames[0].entities[cell].hp, hp);
    else if (isFire(entity)) sprites.fire(ctx, time, cell);
    else if (type !== "b" && type !== "x") sprites.pickup(ctx, type, time, entity.expires - time);
  },

  // All blasts are drawn one colour at a time, so that the cells of an explosion merge into one cross.
  drawBlasts(ctx, blasts, frame, scene, at) {
    const before = (cell, { created }) => scene.frames[created - 1]?.entities[cell];
    const covers = (cell, young, old) => before(cell, young)?.type === "x" && before(cell, young).created === old.created;
    const shapes = blasts.map(([cell, blast]) => {
      const [x, y] = this.tile(cell, frame), centre = before(cell, blast)?.type === "b";
      const arms = SIDES.map(([dx, dy]) => {
        const beside = cell + dx + dy * frame.width, other = x + dx >= 0 && x + dx < frame.width && frame.entities[beside];
        const joined = isBlast(other) && (other.created === blast.created || covers(cell, blast, other) || covers(beside, other, blast));
        const reach = joined ? 0.5 : centre ? 0.2 : 0.001;
        return `M0 0L${dx * reach} ${-dy * reach}`;
      });
      const age = (frame.tick + scene.progress - blast.created) / (blast.expires - blast.created);
      return { place: [x, y], path: arms.join(""), centre, swell: 1 - 0.35 * Math.min(1, age) ** 2 };
    });
    for (const [colour, width] of [["#e5381f", 0.8], ["#ffa51f", 0.62], ["#ffe566", 0.42], ["#fffdf0", 0.2]]) {
      for (const { place, path, centre, swell } of shapes) {
        at(place, () => {
          pen.line(ctx, colour, width * swell, path);
          if (centre) pen.star(ctx, colour, 0, 0, 8, 0.85 * width * swell, 0.55 * width * swell, Math.PI / 8);
        });
      }
    }
  },

  // Splinters fly from the blocks that the last tick struck.
  drawDebris(ctx, frame, scene, at) {
    for (const [cell, { type, hp }] of Object.entries(scene.frames[scene.at - 1]?.entities ?? {})) {
      const now = frame.entities[cell];
      if ((type !== "w" && type !== "o") || (now?.type === type && now.hp === hp)) continue;
      at(+cell, () => {
        ctx.globalAlpha = 1 - 0.8 * scene.progress;
        for (let chip = 0; chip < 7; chip++) {
          ctx.rotate(0.9);
          pen.box(ctx, type === "w" ? "#d6ac74" : "#cfcacb", 0.2 + 0.08 * (chip % 3) + 0.35 * scene.progress, 0, 0.15, 0.1);
          pen.edge(ctx, "#0008", 0.02);
        }
      });
    }
  },

  drawUnits(ctx, frame, scene, at) {
    const time = frame.tick + scene.progress;
    const figures = Object.values(frame.units).map((unit) => {
      const from = unit.coordinates, step = scene.next.units[unit.unit_id].coordinates.map((to, axis) => to - from[axis]);
      return { unit, step, place: from.map((start, axis) => start + step[axis] * scene.progress) };
    });
    for (const { unit, step, place } of figures) {
      const bomb = frame.entities[unit.coordinates[0] + unit.coordinates[1] * frame.width];
      at(place, () => {
        ctx.save();
        // A unit or a grave on a bomb is drawn smaller and higher, so that both can be seen.
        const lift = bomb?.type === "b" ? (step.some(Boolean) ? 1 - scene.progress : 1) : 0;
        ctx.transform(1 - 0.25 * lift, 0, 0, 1 - 0.25 * lift, 0, -0.2 * lift);
        if (unit.hp <= 0) sprites.grave(ctx, unit);
        else sprites.unit(ctx, unit, step, step.some(Boolean) ? Math.sin(time * Math.PI) : 0);
        ctx.restore();
        if (unit.hp <= 0) return;
        if (lasts(unit.stunned, frame)) sprites.ice(ctx);
        if (lasts(unit.invulnerable, frame)) sprites.shield(ctx, time);
      });
    }
    for (const { unit, place } of figures) {
      if (unit.hp > 0) at(place, () => sprites.hearts(ctx, unit.hp, scene.frames[0].units[unit.unit_id].hp));
    }
  },
};
