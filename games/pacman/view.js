// Draws Capture Pacman on the replay page: a maze in two colours, under a strip that has a label for each agent.
const STRIP = 1.7;
const ANGLES = { East: 0, South: Math.PI / 2, West: Math.PI, North: -Math.PI / 2 };

const view = {
  turnsPerSecond: 20,
  colours: ["#ff5c4d", "#3d9bff"],
  size: ({ layout }) => [layout[0].length, layout.length + view.strip(layout)],
  cell: (x, y, { layout }) => [x, layout.length - 1 - y + view.strip(layout)],
  // The strip's height grows with the maze's width, so that the labels have the same size on the page for every maze.
  strip: (layout) => (STRIP * layout[0].length) / 32,
  sideOf: (x, { layout }) => +(x >= layout[0].length >> 1),
  centre: (position, frame) => view.cell(...position, frame).map((edge) => edge + 0.5),

  stats(frame, seat) {
    const dots = frame.food.filter(([x]) => this.sideOf(x, frame) !== seat).length;
    const carried = frame.agents[seat].carrying + frame.agents[seat + 2].carrying;
    return `${dots} ${dots === 1 ? "dot" : "dots"} left to eat · ${carried} carried`;
  },

  draw(ctx, frame, scene) {
    const tones = scene.dark
      ? { floor: "#05070f", lit: "#29292c", fog: "#05070f", ink: "#f2f5fb", walls: ["#35131a", "#0e2148"], dots: ["#ffc9b8", "#bfe0ff"] }
      : { floor: "#fffefb", lit: "#fffefb", fog: "#dcdfe7", ink: "#171b24", walls: ["#ffe0da", "#d6e8ff"], dots: ["#b5301f", "#135cb0"] };
    ctx.fillStyle = tones.floor;
    ctx.fillRect(0, 0, scene.width, scene.height);
    if (scene.sight) this.drawFog(ctx, frame, scene, tones);
    scene.drawThoughts();
    this.drawMaze(ctx, frame, scene, tones);
    this.drawFood(ctx, frame, scene, tones);
    // Sonar readings change too fast to read during play, so they are shown only in a pause.
    const sonar = scene.progress ? null : scene.sight?.sonar;
    const poses = frame.agents.map((_, index) => (scene.sight?.hidden[index] ? null : this.pose(index, frame, scene)));
    const spread = poses.map((pose) => pose && this.makeRoom(pose, poses));
    spread.forEach((pose, index) => pose && this.drawAgent(ctx, index, pose, frame, scene, tones));
    frame.agents.forEach((agent, index) => {
      const hidden = !spread[index];
      if (!hidden) this.drawBadges(ctx, index, spread[index], frame, scene, tones);
      else if (sonar) this.drawSonar(ctx, index, sonar[index], frame, scene);
      this.drawLabel(ctx, index, hidden ? (sonar ? `sonar ${sonar[index]}` : "unseen") : null, frame, scene, tones);
    });
  },

  drawFog(ctx, frame, { seat, sight, width }, tones) {
    ctx.fillStyle = tones.lit;
    ctx.fillRect(0, this.strip(frame.layout), width, frame.layout.length);
    const team = [seat, seat + 2].map((index) => frame.agents[index].position);
    ctx.beginPath();
    for (let y = 0; y < frame.layout.length; y++) {
      for (let x = 0; x < width; x++) {
        const far = team.every(([a, b]) => Math.abs(a - x) + Math.abs(b - y) > sight.range);
        if (far) ctx.rect(...this.cell(x, y, frame), 1, 1);
      }
    }
    ctx.fillStyle = tones.fog;
    ctx.fill();
  },

  drawMaze(ctx, { layout }, { width, pixel }, tones) {
    this.walls ??= paint.outline(width, layout.length, (x, y) => layout[y][x] === "%", 0.24, 0.26);
    const middle = width >> 1;
    const bySide = (colours) => {
      const tint = ctx.createLinearGradient(middle - 0.01, 0, middle + 0.01, 0);
      colours.forEach((colour, side) => tint.addColorStop(side, colour));
      return tint;
    };
    ctx.save();
    ctx.translate(0, this.strip(layout));
    ctx.fillStyle = "#8888";
    for (let y = 0.5; y < layout.length - 0.5; y += 0.5) ctx.fillRect(middle - pixel / 2, y, pixel, 0.25);
    Object.assign(ctx, { fillStyle: bySide(tones.walls), strokeStyle: bySide(this.colours), lineWidth: Math.max(0.09, pixel) });
    ctx.fill(this.walls);
    ctx.stroke(this.walls);
    ctx.restore();
  },

  drawFood(ctx, frame, { at, progress, pixel }, tones) {
    const pulse = 0.29 + 0.03 * Math.sin((at + progress) / 3);
    for (const [places, radius] of [[frame.food, Math.max(0.12, 1.5 * pixel)], [frame.capsules, pulse]]) {
      for (const place of places) this.disc(ctx, ...this.centre(place, frame), radius, tones.dots[this.sideOf(place[0], frame)]);
    }
  },

  // Draws a line through the cells whose distance from the moving agent equals the reading.
  drawSonar(ctx, index, reading, frame, { width, height, pixel }) {
    const [x, y] = this.centre(frame.agents[frame.agent].position, frame), reach = Math.max(reading, 0.8);
    const top = this.strip(frame.layout);
    ctx.save();
    ctx.beginPath();
    ctx.rect(0, top, width, height);
    ctx.clip();
    ctx.beginPath();
    for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) ctx.lineTo(x + dx * reach, y + dy * reach);
    ctx.closePath();
    Object.assign(ctx, { strokeStyle: "#d99a00", lineWidth: Math.max(0.07, pixel) });
    ctx.setLineDash(index < 2 ? [0.5, 0.25] : [0.12, 0.18]);
    ctx.stroke();
    ctx.restore();
  },

  // During play, each agent's step is spread over the four turns of a round, so that all agents move smoothly.
  pose(index, frame, { frames, at, progress }) {
    const agent = frame.agents[index], [x, y] = this.centre(agent.position, frame);
    const wait = (index - frame.agent + 4) % 4, later = frames[at + wait + 1]?.agents[index] ?? agent;
    const [toX, toY] = this.centre(later.position, frame), share = (3 - wait + progress) / 4;
    if (!progress || Math.abs(toX - x) + Math.abs(toY - y) !== 1) return { x, y, direction: agent.direction, stride: 0 };
    return { x: paint.mix(x, toX, share), y: paint.mix(y, toY, share), direction: later.direction, stride: share };
  },

  // Agents that come within a cell of each other shrink and step aside, until they stand side by side on one cell.
  makeRoom(pose, poses) {
    const overlap = (other) => (other && other !== pose ? Math.max(0, 1 - Math.hypot(other.x - pose.x, other.y - pose.y)) : 0);
    const own = poses.indexOf(pose), crowding = Math.max(...poses.map(overlap));
    const aside = poses.reduce((sum, other, index) => sum + Math.sign(own - index) * overlap(other), 0);
    return { ...pose, x: pose.x + 0.36 * aside, size: 1 - 0.35 * crowding, crowding };
  },

  drawAgent(ctx, index, pose, frame, scene, tones) {
    ctx.save();
    ctx.translate(pose.x, pose.y);
    ctx.scale(pose.size, pose.size);
    if (this.movesNext(index, frame, scene)) this.disc(ctx, 0, 0, 0.88, "#ffc80055");
    this.drawFigure(ctx, index, frame.agents[index], pose, tones);
    ctx.restore();
  },

  // Badges are drawn after all the agents, so that none is covered.
  drawBadges(ctx, index, pose, frame, scene, tones) {
    const agent = frame.agents[index], { crowding } = pose;
    ctx.save();
    ctx.translate(pose.x, pose.y);
    if (!pose.stride) this.drawCoveredFood(ctx, agent.position, frame, tones);
    // Badges are enlarged on small screens. In a crowd they move above and below the agent, clear of its neighbours.
    const zoom = Math.min(1.7 - 0.3 * crowding, Math.max(1, 20 * scene.pixel));
    ctx.scale(zoom, zoom);
    this.drawBadge(ctx, (-0.25 - 0.28 / zoom) * (1 - crowding), -0.25 - 0.28 / zoom, index, tones.ink, tones.floor);
    const load = [(0.35 + 0.25 / zoom) * (1 - crowding), (-0.3 - 0.3 / zoom) * (1 - 2 * crowding)];
    if (agent.carrying) this.drawBadge(ctx, ...load, `+${agent.carrying}`, "#ffd23e", "#171b24");
    ctx.restore();
  },

  // A dot or a capsule under an agent is drawn again at its feet.
  drawCoveredFood(ctx, [x, y], frame, tones) {
    for (const [places, radius] of [[frame.food, 0.12], [frame.capsules, 0.22]]) {
      if (!places.some(([a, b]) => a === x && b === y)) continue;
      this.disc(ctx, 0, 0.45, radius + 0.06, tones.floor);
      this.disc(ctx, 0, 0.45, radius, tones.dots[this.sideOf(x, frame)]);
    }
  },

  movesNext: (index, frame, { progress, next }) => index === frame.agent && !progress && next !== frame,

  drawFigure(ctx, index, agent, { direction, stride = 0 }, tones) {
    const angle = ANGLES[direction] ?? (index % 2) * Math.PI, colour = paint.colour(index % 2);
    Object.assign(ctx, { lineJoin: "round", lineCap: "round" });
    if (agent.pacman) this.drawPacman(ctx, colour, angle, stride, tones);
    else this.drawGhost(ctx, colour, angle, stride, agent.scared, tones);
  },

  drawPacman(ctx, colour, angle, stride, tones) {
    const gape = 0.06 + 0.66 * Math.abs(Math.cos(stride * Math.PI));
    ctx.save();
    if (angle === Math.PI) ctx.scale(-1, 1); // Rotating would put the eye under the mouth.
    else ctx.rotate(angle);
    ctx.beginPath();
    ctx.moveTo(-0.12, 0);
    ctx.arc(0, 0, 0.56, gape, -gape);
    ctx.closePath();
    this.finishBody(ctx, colour, tones.ink);
    this.disc(ctx, 0, -0.3, 0.08, "#171b24");
    ctx.restore();
  },

  drawGhost(ctx, colour, angle, stride, scared, tones) {
    const sway = 0.06 * Math.sin(stride * 2 * Math.PI), recovering = scared < 10 && scared % 2;
    ctx.beginPath();
    ctx.arc(0, -0.05, 0.5, Math.PI, 0);
    for (let fold = 0; fold <= 6; fold++) ctx.lineTo(0.5 - fold / 6 + (fold % 6 ? sway : 0), fold % 2 ? 0.36 : 0.54);
    ctx.closePath();
    if (scared && !recovering) this.finishBody(ctx, "#fff", colour, 0.1);
    else this.finishBody(ctx, colour, tones.ink);
    for (const x of [-0.2, 0.2]) {
      if (!scared) this.disc(ctx, x, -0.1, 0.17, "#fff");
      const look = scared ? 0 : 0.08;
      this.disc(ctx, x + look * Math.cos(angle), -0.1 + look * Math.sin(angle), 0.085, "#171b24");
    }
    if (!scared) return;
    ctx.beginPath();
    for (let tooth = 0; tooth <= 6; tooth++) ctx.lineTo(tooth / 10 - 0.3, tooth % 2 ? 0.11 : 0.2);
    Object.assign(ctx, { strokeStyle: "#171b24", lineWidth: 0.05 });
    ctx.stroke();
  },

  finishBody(ctx, fillStyle, strokeStyle, lineWidth = 0.045) {
    Object.assign(ctx, { fillStyle, strokeStyle, lineWidth });
    ctx.fill();
    ctx.stroke();
  },

  drawBadge(ctx, x, y, text, ground, ink) {
    const half = 0.13 + 0.12 * String(text).length;
    ctx.beginPath();
    ctx.roundRect(x - half, y - 0.25, 2 * half, 0.5, 0.25);
    ctx.fillStyle = ground;
    ctx.fill();
    paint.text(ctx, text, x, y + 0.03, 0.4, ink, { weight: 700 });
  },

  // Each team's labels stand over its own half. The strip is 32 units wide.
  drawLabel(ctx, index, unseen, frame, scene, tones) {
    const agent = frame.agents[index], unit = scene.width / 32, small = scene.pixel / unit > 1 / 16;
    const state = agent.scared ? `scared ${agent.scared}` : agent.carrying ? `carries ${agent.carrying}` : null;
    ctx.save();
    ctx.scale(unit, unit);
    ctx.translate((index % 2) * 16 + (index >> 1) * 7.8 + 0.3, STRIP / 2 + 0.05);
    ctx.beginPath();
    ctx.roundRect(0, -0.7, 7.5, 1.4, 0.7);
    const next = this.movesNext(index, frame, scene);
    this.finishBody(ctx, next ? "#ffc80044" : "#8882", next ? "#d99a00" : "#0000", 0.07);
    paint.text(ctx, index, 0.7, 0.05, 0.85, tones.ink, { weight: 700 });
    const role = next && !small ? "moves next" : agent.pacman ? "Pacman" : "ghost";
    const words = (small ? [unseen ?? state] : [unseen, state]).filter(Boolean).join(" · ") || role;
    const size = small ? 0.9 : unseen && state ? 0.46 : 0.62;
    paint.text(ctx, words, 2.5, 0.05, size, tones.ink, { align: "left", weight: 500, width: 4.9 });
    ctx.translate(1.7, 0);
    ctx.scale(0.85, 0.85);
    ctx.globalAlpha = unseen ? 0.4 : 1;
    this.drawFigure(ctx, index, agent, {}, tones);
    ctx.restore();
  },

  disc(ctx, x, y, radius, colour) {
    ctx.beginPath();
    ctx.arc(x, y, radius, 0, 2 * Math.PI);
    ctx.fillStyle = colour;
    ctx.fill();
  },
};
