// The chart shows each seat's score, time, metric or one of the view's `charts`.
// Its lines are drawn once, and only the cursor moves.
class Chart {
  static MARGIN = 8; // This is half the slider's thumb, so that the chart and the slider line up.

  constructor(canvas, match) {
    Object.assign(this, { canvas, match, lines: document.createElement("canvas"), drawnFor: "" });
    this.last = Math.max(1, match.frames.length - 1);
  }

  x(position) {
    return paint.mix(Chart.MARGIN, this.canvas.clientWidth - Chart.MARGIN, position / this.last);
  }

  positionAt(event) {
    const across = event.clientX - this.canvas.getBoundingClientRect().left - Chart.MARGIN;
    return Math.round((across / (this.canvas.clientWidth - 2 * Chart.MARGIN)) * this.last);
  }

  draw(position, measure, viewpoint) {
    const { clientWidth: width, clientHeight: height } = this.canvas, ink = getComputedStyle(this.canvas).color;
    const wanted = [width, height, measure, viewpoint, ink, devicePixelRatio].join();
    if (wanted !== this.drawnFor) this.drawLines(paint.context(this.lines, width, height), measure, viewpoint, height, ink);
    this.drawnFor = wanted;
    const ctx = paint.context(this.canvas, width, height);
    ctx.drawImage(this.lines, 0, 0, width, height);
    ctx.fillStyle = ink;
    ctx.fillRect(this.x(position) - 0.75, 0, 1.5, height);
  }

  // Returns each seat's values, by position. Like its notes, a bot's metrics are withheld in another seat's view.
  series(measure, viewpoint) {
    const { seats, frames } = this.match;
    if (isMetric(measure)) return seats.map((seat, index) => ((viewpoint ?? index) === index && seat[measure]) || []);
    return seats.map((seat, index) => (seat[measure] ??= frames.map((frame) => view.charts[measure](frame, index))));
  }

  drawLines(ctx, measure, viewpoint, height, ink) {
    const { seats } = this.match, series = this.series(measure, viewpoint), values = series.flat();
    const low = values.reduce((a, b) => Math.min(a, b), 0), most = values.reduce((a, b) => Math.max(a, b), low);
    const high = isMetric(measure) && most > low ? most : Math.max(most, low + 1); // A metric may be a small fraction.
    const y = (value) => paint.mix(height - 7, 8, (value - low) / (high - low));
    Object.assign(ctx, { fillStyle: ink, globalAlpha: 0.15, lineJoin: "round" });
    for (const level of new Set([low, 0, high])) ctx.fillRect(this.x(0), y(level), this.x(this.last) - this.x(0), 1);
    ctx.globalAlpha = 1;
    for (const [index, line] of series.entries()) {
      const points = line.flatMap((value, at) => (value === null ? [] : [[this.x(at), y(value)]]));
      ctx.beginPath();
      for (const point of points) ctx.lineTo(...point);
      // Later lines are thinner, so that seats which are level all show.
      Object.assign(ctx, { strokeStyle: paint.colour(index), lineWidth: paint.mix(3.5, 1.5, index / (seats.length - 1 || 1)) });
      ctx.stroke();
      for (let part = 0; part < 4 && points.length; part++) {
        const share = (part + (index + 0.5) / seats.length) / 4;
        paint.mark(ctx, index, ...points[Math.floor(share * points.length)], 4);
      }
    }
    ctx.globalAlpha = 0.7;
    const unit = measure === "times" ? " ms" : "";
    paint.text(ctx, numberText(high) + unit, this.x(0) + 4, y(high) + 9, 11, ink, { align: "left" });
    if (low) paint.text(ctx, numberText(low), this.x(0) + 4, y(low) - 8, 11, ink, { align: "left" });
  }
}

function numberText(value) {
  const size = Math.abs(value);
  if (size >= 1e12 || (size && size < 1e-4)) return value.toExponential(2);
  return value.toLocaleString("en", size < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 });
}
