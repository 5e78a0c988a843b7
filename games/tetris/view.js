// Draws Tetris on the replay page: a panel for each seat, in which a block has side 1.
const COLUMNS = 10, HEADROOM = 3;
const PANEL = { width: 15.2, left: 1, top: 2.1, foot: 0.6, gauge: 1.3 };
const BLOCKS = { I: "#2cc7e6", O: "#f5cf2e", T: "#a763e8", S: "#55c65a", Z: "#ee5566", J: "#4478f0", L: "#f7922e", "#": "#868fa1" };
const MANA = "#7a4dff", DANGER = "#f0503c";
const THEMES = {
  dark: { card: "#181d27", well: "#080b12", sky: "#10141d", grid: "#171d2b", ink: "#e9edf5", faint: "#9aa5ba", track: "#2c3444" },
  light: { card: "#fff", well: "#eef1f7", sky: "#f8f9fc", grid: "#dde2ec", ink: "#171b24", faint: "#586174", track: "#d8dce5" },
};

// The engine does not record which piece a block came from, so this tracks the blocks' colours from move to move.
// They are kept as rows of piece letters, with "#" for garbage and "." for an empty cell. The frame always decides
// where the blocks are. After a spell, their colours are a guess.
const dyes = {
  known: [],

  at(frames, index) {
    for (let at = this.known.length; at <= index; at++) this.known.push(this.after(this.known[at - 1], frames[at]));
    return this.known[index];
  },

  after(before, { players, moves }) {
    const placed = moves.map((move, seat) => this.place(before?.[seat] ?? [], move).filter((_, y) => !move?.cleared.includes(y)));
    return players.map(({ field }, seat) => {
      const garbage = moves[seat]?.garbage ?? 0, rows = field.slice(garbage);
      const casts = moves.flatMap((move, caster) => (move?.cast ? [[...move.cast, caster]] : []));
      const partners = casts.filter(([spell, ...pair]) => spell === "switch" && pair.includes(seat)).flatMap(([, ...pair]) => pair);
      const spells = casts.filter(([, target]) => target === seat).map(([spell]) => spell);
      let source = placed[seat];
      if (spells.includes("gravity")) source = this.matchColumns(rows, source);
      else if (spells.length || partners.length) source = this.matchRows(rows, [seat, ...partners].map((each) => placed[each]));
      return field.map((row, y) => row.replace(/[^.]/g, (_, x) => source[y - garbage]?.[x]?.replace(".", "#") ?? "#"));
    });
  },

  place(rows, move) {
    const placed = [...rows];
    for (const [x, y] of move?.cells ?? []) {
      while (placed.length <= y) placed.push(".".repeat(COLUMNS));
      placed[y] = placed[y].slice(0, x) + move.piece + placed[y].slice(x + 1);
    }
    return placed;
  },

  // Returns the old rows, moved down and sideways to where they best match the new ones.
  matchRows(rows, sources) {
    const misfit = (row, old = "") => [...row].filter((cell, x) => (cell === ".") !== ((old[x] ?? ".") === ".")).length;
    const best = (choices, cost) => choices.map((choice) => [cost(choice), choice]).reduce((a, b) => (b[0] < a[0] ? b : a))[1];
    const lowered = sources.flatMap((source) => [source, ...source.map((_, cut) => source.slice(cut + 1))]);
    const source = best(lowered, (old) => rows.reduce((sum, row, y) => sum + misfit(row, old[y]), 0));
    const shifts = (old) => [0, 1, -1, 2, -2, 3, -3].map((by) => `...${old}...`.slice(3 + by, 3 + by + COLUMNS));
    return rows.map((row, y) => best(shifts(source[y] ?? ""), (old) => misfit(row, old)));
  },

  // After gravity, each column keeps the order of its colours, counted from the top.
  matchColumns(rows, source) {
    const columns = Array.from({ length: COLUMNS }, (_, x) => source.map((row) => row[x]).filter((dye) => dye !== "."));
    return rows.toReversed().map((row) => row.replace(/[^.]/g, (_, x) => columns[x].pop() ?? "#")).reverse();
  },
};

const view = {
  turnsPerSecond: 2.5,

  // A guideline stack may outgrow the rows that are usually shown.
  rows: ({ skyline, players }) => Math.max(skyline + HEADROOM, ...players.map((one) => (one.alive ? one.field.length : 0))),

  panelHeight(frame) {
    return PANEL.top + this.rows(frame) + PANEL.foot + (frame.max_mana ? PANEL.gauge : 0);
  },

  size(frame, aspect) {
    const seats = frame.players.length;
    const grids = frame.players.map((_, index) => [(index + 1) * PANEL.width, Math.ceil(seats / (index + 1)) * this.panelHeight(frame)]);
    const span = ([width, height]) => Math.max(width / aspect, height);
    return grids.reduce((best, grid) => (span(grid) < span(best) ? grid : best));
  },

  // Returns the bottom left corner of a seat's field. A short last row of panels is centred.
  origin(frame, seat, scene) {
    const across = Math.round(scene.width / PANEL.width), row = Math.floor(seat / across);
    const indent = Math.max(0, (row + 1) * across - frame.players.length) / 2;
    return [((seat % across) + indent) * PANEL.width + PANEL.left, row * this.panelHeight(frame) + PANEL.top + this.rows(frame)];
  },

  // A cell off the field is placed just outside it, where it is clipped, so it never appears on another seat's field.
  cell(x, y, frame, seat, scene) {
    const [left, floor] = this.origin(frame, seat, scene), near = (value, count) => Math.max(-1, Math.min(count, value));
    return [left + near(x, COLUMNS), floor - 1 - near(y, this.rows(frame))];
  },

  stats({ players, max_mana }, seat) {
    const { alive, lines, attack, mana, pending } = players[seat];
    const facts = [`${lines} line${lines === 1 ? "" : "s"}`, `attack ${attack}`, max_mana && `mana ${mana}`, pending && `${pending} incoming`];
    return [!alive && "out", ...facts].filter(Boolean).join(" · ");
  },

  draw(ctx, frame, scene) {
    const theme = THEMES[scene.dark ? "dark" : "light"], rows = this.rows(frame), wells = new Path2D();
    const panels = frame.players.map((player, seat) => {
      const move = scene.next === frame ? null : scene.next.moves[seat];
      return { ctx, frame, scene, theme, rows, player, seat, move, origin: this.origin(frame, seat, scene) };
    });
    const each = (...parts) => {
      for (const panel of panels) {
        for (const part of parts) {
          ctx.save();
          ctx.translate(...panel.origin);
          part.call(this, panel);
          ctx.restore();
        }
      }
    };
    each(this.drawPanel, this.drawQueue, this.drawGauges, this.drawField);
    for (const { origin } of panels) wells.rect(origin[0], origin[1] - rows, COLUMNS, rows);
    ctx.save();
    ctx.clip(wells);
    scene.drawThoughts();
    ctx.restore();
    each(this.drawNews);
    this.drawSpells(panels);
  },

  box(ctx, colour, x, y, width, height, radius = 0) {
    ctx.beginPath();
    ctx.roundRect(x, y, width, height, radius);
    ctx.fillStyle = colour;
    ctx.fill();
  },

  // From here on the origin is the field's bottom left corner, so row y spans -y - 1 to -y.
  block(ctx, dye, x, y, hasMana = false) {
    const layers = [[BLOCKS[dye], 0.03, 0.94], ["#ffffff55", 0.03, 0.14], ["#00000038", 0.82, 0.15]];
    for (const [colour, top, height] of layers) Object.assign(ctx, { fillStyle: colour }).fillRect(x + 0.03, top - y - 1, 0.94, height);
    if (hasMana) this.gem(ctx, x + 0.5, -y - 0.5);
  },

  gem(ctx, x, y) {
    const gem = new Path2D(`M${x} ${y - 0.38}l.32 .38l-.32 .38l-.32 -.38z`);
    Object.assign(ctx, { fillStyle: "#fff", strokeStyle: "#32128f", lineWidth: 0.12, lineJoin: "round" });
    ctx.fill(gem);
    ctx.stroke(gem);
  },

  drawPanel({ ctx, frame, scene, theme, rows, seat }) {
    const top = -rows - PANEL.top, { skyline } = frame;
    this.box(ctx, theme.card, 0.15 - PANEL.left, top + 0.15, PANEL.width - 0.3, this.panelHeight(frame) - 0.3, 0.5);
    Object.assign(ctx, { strokeStyle: theme.track, lineWidth: scene.pixel }).stroke();
    paint.mark(ctx, seat, 0.45, top + 1.15, 0.45);
    paint.text(ctx, scene.names[seat], 1.4, top + 1.2, 1.1, theme.ink, { align: "left", weight: 700, width: 12 });
    this.box(ctx, theme.sky, 0, -rows, COLUMNS, rows);
    this.box(ctx, theme.well, 0, -skyline, COLUMNS, skyline);
    ctx.fillStyle = theme.grid;
    for (let x = 1; x < COLUMNS; x++) ctx.fillRect(x - scene.pixel / 2, -skyline, scene.pixel, skyline);
    for (let y = 1; y <= skyline; y++) ctx.fillRect(0, -y - scene.pixel / 2, COLUMNS, scene.pixel);
    Object.assign(ctx, { strokeStyle: paint.colour(seat), lineWidth: 0.16, lineJoin: "round" });
    ctx.stroke(new Path2D(`M-.08 ${-skyline}V.08H${COLUMNS + 0.08}V${-skyline}`));
  },

  drawQueue({ ctx, frame, theme, rows, player }) {
    const centre = COLUMNS + 2.1;
    let y = -rows;
    const label = (text) => paint.text(ctx, text, centre, (y += 1) - 0.5, 0.7, theme.faint);
    const show = (piece, room) => {
      const cells = frame.shapes[piece] ?? [], size = Math.min(0.72, room / 2.6);
      const middle = (axis) => (Math.min(...cells.map((cell) => cell[axis])) + Math.max(...cells.map((cell) => cell[axis])) + 1) / 2;
      ctx.save();
      ctx.transform(size, 0, 0, size, centre, (y += room) - room / 2);
      for (const [dx, dy] of cells) this.block(ctx, piece, dx - middle(0), dy - middle(1));
      ctx.restore();
    };
    if (!player.alive) ctx.globalAlpha = 0.35;
    if (frame.preset === "guideline") {
      label("HOLD");
      this.box(ctx, theme.well, centre - 1.65, y, 3.3, 2.2, 0.3);
      show(player.hold, 2.2);
      y += 0.4;
    }
    if (player.preview.length) label("NEXT");
    const room = Math.min(2.1, (-2.6 - y) / player.preview.length);
    for (const piece of player.preview) show(piece, room);
    const counters = [["LINES", player.lines], ["COMBO", player.combo > 1 && `×${player.combo}`], ["B2B", player.back_to_back && "on"]];
    counters.filter(([, value]) => value !== false).forEach(([name, value], index) => {
      if (index && -2.3 * (index + 1) < y) return;
      paint.text(ctx, name, centre, -2.3 * index - 1.7, 0.7, theme.faint);
      paint.text(ctx, value, centre, -2.3 * index - 0.6, 1.2, theme.ink, { weight: 700 });
    });
  },

  drawGauges({ ctx, frame, theme, player, move }) {
    const incoming = player.alive ? Math.max(player.pending + frame.rising, move?.garbage ?? 0) : 0;
    for (let y = 0; y < Math.min(incoming, frame.skyline); y++) this.box(ctx, DANGER, -0.68, -y - 0.94, 0.42, 0.88, 0.12);
    if (!frame.max_mana) return;
    this.box(ctx, theme.track, 0, 0.6, COLUMNS, 0.7, 0.2);
    this.box(ctx, MANA, 0, 0.6, (COLUMNS * player.mana) / frame.max_mana, 0.7, 0.2);
    ctx.fillStyle = theme.card;
    for (let unit = 1; frame.max_mana <= 30 && unit < frame.max_mana; unit++) ctx.fillRect((COLUMNS * unit) / frame.max_mana - 0.04, 0.55, 0.08, 0.8);
    this.gem(ctx, COLUMNS + 0.9, 0.95);
    paint.text(ctx, player.mana, COLUMNS + 1.5, 1, 0.95, theme.ink, { align: "left", weight: 700 });
  },

  // A turn has three parts: the piece falls, its lines flash, and the field settles on the garbage.
  drawField(panel) {
    const { ctx, scene, rows, player, seat, move } = panel, { progress } = scene;
    const landing = move?.cleared.length ? 0.4 : 0.65, settling = 0.8;
    const stack = (colours, field, lowered = 0) => {
      colours.forEach((row, y) => [...row].forEach((dye, x) => dye !== "." && this.block(ctx, dye, x, y - lowered, field[y]?.[x] === "*")));
    };
    ctx.beginPath();
    ctx.rect(0, -rows, COLUMNS, rows);
    ctx.clip();
    if (!player.alive) ctx.globalAlpha = 0.3;
    if (move && progress >= settling) {
      return stack(dyes.at(scene.frames, scene.at + 1)[seat], scene.next.players[seat].field, (move.garbage * (1 - progress)) / (1 - settling));
    }
    const colours = dyes.at(scene.frames, scene.at)[seat], landed = move && progress >= landing;
    stack(landed ? dyes.place(colours, move) : colours, player.field);
    if (landed) {
      const flash = (progress - landing) / (settling - landing), width = COLUMNS * Math.min(1, 0.2 + 2 * flash);
      for (const y of move.cleared) this.box(ctx, scene.dark ? "#fff" : "#fff3a0", (COLUMNS - width) / 2, -y - 1, width, 1);
    } else if (player.alive) this.drawPiece(panel, progress / landing);
  },

  drawPiece({ ctx, frame, player, move }, fallen) {
    const hover = frame.skyline + 0.5;
    if (move) {
      Object.assign(ctx, { strokeStyle: BLOCKS[move.piece], lineWidth: 0.1 });
      for (const [x, y] of move.cells) {
        this.box(ctx, `${BLOCKS[move.piece]}30`, x + 0.1, -y - 0.9, 0.8, 0.8, 0.1);
        ctx.stroke();
      }
    }
    if (!move || fallen < 0.1) {
      for (const [dx, dy] of frame.shapes[player.piece]) this.block(ctx, player.piece, 4 + dx, hover + dy);
      return;
    }
    const middle = move.cells.reduce((sum, [x]) => sum + x, 0) / move.cells.length, ys = move.cells.map(([, y]) => y);
    const aside = (4.5 - middle) * Math.max(0, 1 - (fallen - 0.1) / 0.25);
    const above = Math.max(0, hover + 1.5 - Math.max(...ys)) * (1 - Math.max(0, (fallen - 0.3) / 0.7) ** 2);
    for (const [x, y] of move.cells) this.block(ctx, move.piece, x + aside, y + above);
  },

  // Draws a label with a rim in the seat's colour. If it is `signed`, it also shows the seat's shape.
  pill(ctx, text, x, y, size, colour, seat, signed = false) {
    ctx.font = "700 40px system-ui, sans-serif";
    const indent = signed ? 1.2 * size : 0, width = size * (ctx.measureText(text).width / 40 + 1.2) + indent;
    this.box(ctx, colour, x - width / 2, y - 0.8 * size, width, 1.6 * size, 0.8 * size);
    Object.assign(ctx, { strokeStyle: paint.colour(seat), lineWidth: 0.12 }).stroke();
    paint.text(ctx, text, x + indent / 2, y + 0.04, size, "#fff", { weight: 700 });
    if (signed) paint.mark(ctx, seat, x - width / 2 + 0.95 * size, y, 0.38 * size, "#fff");
  },

  // Shows "OUT" for a seat that is out, or the name of a notable clear for two turns.
  drawNews({ ctx, frame, scene, player, seat }) {
    const announce = (text, y, size) => this.pill(ctx, text, COLUMNS / 2, y, size, "#141824e6", seat);
    if (!player.alive) return announce("OUT", -frame.skyline / 2, 1.6);
    for (const age of [0, 1]) {
      const then = scene.frames[scene.at - age], move = then?.moves[seat], lines = move?.cleared.length;
      if (!lines) continue;
      const spin = { none: "", mini: "MINI ", full: "T-SPIN " }[move.spin], { combo, field } = then.players[seat];
      const name = (spin || lines > 1) && spin + ["SINGLE", "DOUBLE", "TRIPLE", "TETRIS"][lines - 1];
      const news = [name, combo > 1 && `COMBO ×${combo}`, !field.length && "ALL CLEAR"].filter(Boolean), time = age + scene.progress;
      ctx.globalAlpha = Math.min(1, 2 * (2 - time));
      news.forEach((text, line) => announce(text, -0.7 * frame.skyline + 1.6 * line - 0.4 * time, 0.85));
      return;
    }
  },

  // A spell flies from its caster's gauge in the turn that it is cast, and its name stays for one more.
  drawSpells(panels) {
    const { ctx, frame, scene } = panels[0], received = panels.map(() => 0), labels = [];
    for (const flying of [true, false]) {
      for (const { seat, move, origin } of panels) {
        const cast = (flying ? move : frame.moves[seat])?.cast;
        if (!cast || (!flying && `${cast}` === `${move?.cast}`)) continue;
        const [spell, target] = cast, [left, floor] = panels[target].origin;
        const to = [left + COLUMNS / 2, floor - frame.skyline + 1.2 + 1.8 * received[target]++];
        if (flying) this.drawBolt(ctx, seat, [origin[0] + COLUMNS - 0.5, origin[1] + 0.95], to, scene.progress);
        labels.push({ seat, to, text: spell.replace("_", " "), alpha: flying ? 1 : Math.min(1, 2 * (1 - scene.progress)) });
      }
    }
    for (const { seat, to: [x, y], text, alpha } of labels) {
      ctx.globalAlpha = alpha;
      this.pill(ctx, text, x, y, 0.95, "#32128f", seat, true);
    }
    ctx.globalAlpha = 1;
  },

  drawBolt(ctx, seat, from, to, progress) {
    const bend = [from[0], to[1]];
    ctx.save();
    Object.assign(ctx, { strokeStyle: paint.colour(seat), lineWidth: 0.22, lineCap: "round", lineDashOffset: -4 * progress });
    ctx.setLineDash([0.01, 0.55]);
    ctx.stroke(new Path2D(`M${from}Q${bend} ${to}`));
    ctx.restore();
    const share = Math.min(1, progress / 0.8);
    const along = (axis) => paint.mix(paint.mix(from[axis], bend[axis], share), paint.mix(bend[axis], to[axis], share), share);
    paint.mark(ctx, seat, along(0), along(1), 0.4, "#fff");
  },
};
