// This fits the game's view to the stage, and adds the cells and paths of the bots' debug data ("thoughts").
function drawBoard(match, state) {
  const at = Math.floor(state.position), frame = match.frames[at], canvas = document.getElementById("board");
  const stage = canvas.parentElement, narrow = matchMedia("(max-width: 720px)").matches;
  const room = stage.clientWidth / (narrow ? innerHeight * 0.62 : stage.clientHeight);
  const [width, height] = view.size(frame, room);
  stage.style.setProperty("--aspect", width / height);
  const scale = Math.min(stage.clientWidth / width, stage.clientHeight / height);
  if (!(scale > 0)) return;
  Object.assign(canvas.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  const ctx = paint.context(canvas, width * scale, height * scale);
  ctx.scale(scale, scale);

  const next = Math.min(at + 1, match.frames.length - 1), sights = match.seats[state.viewpoint]?.sights;
  let thoughtsDue = state.thoughts;
  const scene = {
    frames: match.frames, at, next: match.frames[next], progress: state.position - at,
    seat: state.viewpoint, sight: sights?.[at] ?? null, nextSight: sights?.[next] ?? null,
    names: match.seats.map((seat) => seat.name), faulted: match.seats.map((seat) => Boolean(seat.fault)),
    dark: theme.isDark(), width, height, pixel: 1 / scale,
    drawThoughts() {
      for (const [index, seat] of match.seats.entries()) {
        const thoughts = thoughtsDue && (state.viewpoint ?? index) === index && currentThoughts(seat, at);
        if (thoughts) drawThoughts(ctx, thoughts, index, frame, scene);
      }
      thoughtsDue = false;
    },
  };
  view.draw(ctx, frame, scene);
  scene.drawThoughts();
}

// A seat's thoughts are shown until its next move. After its last move none are shown.
function currentThoughts(seat, at) {
  return seat.latest.at(-1) >= at ? seat.thoughts[seat.latest[at]] : null;
}

function drawThoughts(ctx, [, cells, paths], seat, frame, scene) {
  if (!view.cell) return;
  const place = (a, b) => view.cell(a, b, frame, seat, scene);
  ctx.save();
  Object.assign(ctx, { fillStyle: paint.colour(seat), strokeStyle: paint.colour(seat), lineJoin: "round", lineCap: "round" });
  for (const [a, b, percent] of cells) {
    // Low weights are boosted, so that a belief spread over fifty cells still shows.
    ctx.globalAlpha = 0.1 + 0.7 * Math.sqrt(percent / 100);
    ctx.fillRect(...place(a, b), 1, 1);
  }
  ctx.globalAlpha = 0.7;
  ctx.lineWidth = Math.max(0.12, 1.2 * scene.pixel);
  const lines = new Path2D(), ends = new Path2D();
  for (const steps of paths) {
    let a = 0, b = 0, last = null;
    for (let at = 0; at < steps.length; at += 2) {
      const [x, y] = place((a += steps[at]), (b += steps[at + 1])).map((edge) => edge + 0.5);
      const wraps = last && view.wraps && (Math.abs(x - last[0]) > scene.width / 2 || Math.abs(y - last[1]) > scene.height / 2);
      lines[last && !wraps ? "lineTo" : "moveTo"](x, y);
      last = [x, y];
    }
    if (last) ends.rect(last[0] - 0.17, last[1] - 0.17, 0.34, 0.34);
  }
  ctx.stroke(lines);
  ctx.fill(ends);
  ctx.restore();
}
