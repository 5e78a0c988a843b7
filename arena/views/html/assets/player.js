// This script runs the controls. Position n is the board as the bots saw it in turn n + 1, with what they then chose.
function startPlayer(match) {
  const byId = (id) => document.getElementById(id), last = match.frames.length - 1;
  const state = { position: 0, playing: false, viewpoint: null, thoughts: true };
  const cards = match.seats.map((_, index) => new SeatCard(match, index)), chart = new Chart(byId("chart"), match);
  let lastTick = 0, request = 0, linkTimer = 0, linkedAt = 0;

  // In a notebook's frame, a bare fragment would refer to the notebook's own address.
  const address = (at) => `${location.href.split("#")[0]}#turn=${at + 1}` + (state.viewpoint === null ? "" : `&seat=${state.viewpoint}`);

  function draw() {
    const at = Math.floor(state.position), measure = byId("measure").value;
    drawBoard(match, state);
    chart.draw(state.position, measure, state.viewpoint);
    for (const card of cards) card.show(at, state.viewpoint, measure);
    showPlayOn(match, at, last);
    const label = at < last ? `Turn ${at + 1} of ${last}` : `End, after ${last} ${last === 1 ? "turn" : "turns"}`;
    byId("ending").hidden = at < last;
    Object.assign(byId("turn"), { textContent: label, href: address(at) });
    byId("scrub").value = at;
    byId("viewpoint").value = state.viewpoint ?? "";
    byId("thoughts").setAttribute("aria-pressed", state.thoughts);
    byId("play").querySelector("path").setAttribute("d", state.playing ? "M5 4h4v12H5zM11 4h4v12h-4z" : "M6 3v14l11-7z");
    document.body.classList.toggle("paused", !state.playing);
  }

  function change(changes) {
    Object.assign(state, changes);
    cancelAnimationFrame(request);
    if (state.playing) request = requestAnimationFrame((now) => tick((lastTick = now)));
    draw();
    clearTimeout(linkTimer);
    linkTimer = setTimeout(link, 150);
  }

  // Browsers limit how often the address may change, so callers leave a pause before the next call.
  function link() {
    linkedAt = performance.now();
    history.replaceState(null, "", address(Math.floor(state.position)));
  }

  const seek = (position) => change({ position: Math.max(0, Math.min(last, Math.floor(position))), playing: false });

  function tick(now) {
    // A hidden tab gets no ticks, and must not jump ahead on its return.
    const seconds = Math.min(now - lastTick, 250) / 1000;
    lastTick = now;
    state.position += seconds * byId("speed").value * (view.turnsPerSecond ?? 5);
    if (state.position >= last) return seek(last);
    draw();
    if (now - linkedAt > 350) link();
    request = requestAnimationFrame(tick);
  }

  function togglePlay() {
    if (state.playing) seek(state.position);
    else change({ playing: true, position: state.position < last ? state.position : 0 });
  }

  // The URL is an argument, because the player may have rewritten the address since the event.
  function followAddress(url) {
    const asked = new URLSearchParams(new URL(url).hash.slice(1)), seat = parseInt(asked.get("seat"));
    state.viewpoint = match.seats[seat] ? seat : null;
    seek(asked.get("turn") === "end" ? last : (parseInt(asked.get("turn")) || match.firstTurn) - 1);
  }

  function changeSpeed(by) {
    const speed = byId("speed");
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
  }

  const step = (by) => (event) => seek(state.position + by * (event.shiftKey ? 10 : 1));
  const buttons = {
    first: () => seek(0), back: step(-1), play: togglePlay, forward: step(1), last: () => seek(last),
    thoughts: () => change({ thoughts: !state.thoughts }),
  };
  const keys = {
    " ": togglePlay, ArrowLeft: buttons.back, ArrowRight: buttons.forward, Home: buttons.first, End: buttons.last,
    "+": () => changeSpeed(1), "=": () => changeSpeed(1), "-": () => changeSpeed(-1), t: buttons.thoughts,
    v: () => change({ viewpoint: state.viewpoint === cards.length - 1 ? null : (state.viewpoint ?? -1) + 1 }),
  };
  for (const [id, act] of Object.entries(buttons)) byId(id).addEventListener("click", act);
  addEventListener("keydown", (event) => {
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    // Space presses a button that has the focus. A dropdown keeps the focus after a choice, so it opens by other keys.
    const taken = event.key === " " && event.target.matches("button, summary");
    if (!act || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(event);
  });
  // A clicked button gives up the focus, so that the keys still control the player.
  addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
  byId("scrub").max = last;
  byId("scrub").addEventListener("input", (event) => seek(+event.target.value));
  for (const type of ["pointerdown", "pointermove"]) {
    byId("chart").addEventListener(type, (event) => event.buttons === 1 && seek(chart.positionAt(event)));
  }
  for (const [index, seat] of match.seats.entries()) byId("viewpoint").add(new Option(`As ${seat.name} (seat ${index})`, index));
  byId("viewpoint").addEventListener("change", ({ target }) => change({ viewpoint: target.value ? +target.value : null }));
  for (const name of Object.keys(view.charts ?? {})) byId("measure").add(new Option(name));
  for (const name of new Set(match.seats.flatMap((seat) => Object.keys(seat.metrics)))) {
    byId("measure").add(new Option(`Metric: ${name}`, metricKey(name)));
  }
  byId("measure").addEventListener("change", draw);
  for (const button of cards.flatMap((card) => card.metricButtons)) {
    button.addEventListener("click", () => {
      byId("measure").value = button.value;
      draw();
    });
  }
  byId("thoughts").hidden = !view.cell || !match.seats.some((seat) => seat.thoughts.some((each) => each?.[1].length || each?.[2].length));
  addEventListener("hashchange", (event) => followAddress(event.newURL));
  addEventListener("themechange", draw);
  addEventListener("resize", draw);

  const linked = Boolean(location.hash);
  followAddress(location.href);
  if (!linked && !matchMedia("(prefers-reduced-motion: reduce)").matches) togglePlay();
  draw(); // The controls have their final size only now, so the board is drawn again.
  document.body.dataset.ready = "";
}

unpackMatch(document.getElementById("data").textContent).then(startPlayer);
