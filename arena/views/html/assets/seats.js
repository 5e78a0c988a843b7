// Each seat has a card. Bots' text enters the page only as textContent.
class SeatCard {
  constructor(match, index) {
    Object.assign(this, { match, index, seat: match.seats[index] });
    this.card = document.getElementById("seat").content.firstElementChild.cloneNode(true);
    this.card.style.setProperty("--seat", paint.colour(index));
    document.getElementById("seats").append(this.card);
    const { name, fault, log, thoughts } = this.seat;
    paint.mark(this.part(".mark").getContext("2d"), index, 24, 25, 16);
    this.write(".name", name).title = `Seat ${index}`;
    this.write(".log pre", log);
    this.hasNotes = thoughts.some((each) => each?.[0]);
    this.hasLog = Boolean(log.trim());
    this.metricButtons = Object.keys(this.seat.metrics).map((metric) => {
      const button = Object.assign(document.createElement("button"), { type: "button", value: metricKey(metric), title: "Chart this" });
      button.append(`${metric} `, document.createElement("b"));
      return this.part(".metrics").appendChild(button);
    });
    this.part(".fault").hidden = !fault;
    if (fault) {
      const when = fault.turn ? ` in turn ${fault.turn}` : fault.status === "absent" ? "" : " at start-up";
      this.write(".fault a", fault.status + when).href = `${location.href.split("#")[0]}#turn=${fault.turn || 1}`;
      this.write(".fault span", fault.message);
    }
  }

  part(selector) {
    return this.card.querySelector(selector);
  }

  write(selector, text) {
    const part = this.part(selector);
    if (part.textContent !== text) part.textContent = text; // Writing the same text would lose a selection.
    return part;
  }

  show(at, viewpoint, measure) {
    const { seat, match } = this, ended = at === match.frames.length - 1;
    const moved = seat.latest[at], ms = seat.times[moved] ?? null;
    // In another seat's view, this one's moves and output are withheld. Under fog, so are its figures.
    const withheld = (viewpoint ?? this.index) !== this.index;
    this.part(".move").hidden = this.part(".meter").hidden = withheld;
    this.part(".note").hidden = withheld || !this.hasNotes;
    this.part(".log").hidden = withheld || !this.hasLog;
    this.part(".stats").hidden = !view.stats || (withheld && Boolean(match.seats[viewpoint].sights));
    this.card.classList.toggle("watched", viewpoint === this.index);
    this.write(".score", seat.scores[at].toLocaleString("en"));
    const shared = match.seats.filter((other) => other.rank === seat.rank).length > 1;
    const rank = this.write(".rank", seat.rank > 1 ? `place ${seat.rank}` : shared ? "draw" : "winner");
    rank.hidden = !ended || match.seats.length < 2;
    rank.classList.toggle("first", seat.rank === 1);
    this.write(".stats", view.stats?.(match.frames[at], this.index) ?? "");
    this.part(".move").classList.toggle("earlier", moved !== at);
    this.write(".action", ms === null ? "" : seat.actions[moved] ?? "no answer");
    this.write(".time", ms === null ? "" : `${ms.toFixed(1)} ms`);
    this.part(".meter div").style.width = `${Math.min(100, (100 * ms) / seat.limit)}%`;
    this.part(".metrics").hidden = withheld || !this.metricButtons.length;
    for (const button of this.metricButtons) {
      const value = seat[button.value][moved] ?? null, text = value === null ? "–" : numberText(value);
      if (button.lastChild.textContent !== text) button.lastChild.textContent = text;
      button.setAttribute("aria-pressed", button.value === measure);
    }
    this.write(".note", withheld ? "" : currentThoughts(seat, at)?.[0] ?? "");
  }
}
