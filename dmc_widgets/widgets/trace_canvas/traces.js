// The caterpillars. Stroking every line on every frame is too slow, so each panel keeps its lines on a canvas of
// their own, adds the new segments to it, and starts again only when an axis moves.

const OPENING_SPAN = 400; // Up to here the axis takes in the start points; later it closes in on the newer draws.
const LINEAR_DEPTH = 5; // The log posterior's axis is even for about this far below the best, and squeezed beneath.

/** The rows on the screen, put together from the frames. A row has every chain of every panel. */
class History {
  rows = [];

  constructor(panels, chains) {
    Object.assign(this, { panels, chains });
  }

  /** Returns false if the frame follows one that this view never had. */
  add(frame) {
    if (frame.firstRow === 0) this.rows = [];
    else if (frame.serial !== this.frame?.serial + 1) return false;
    this.frame = frame;
    const { buffer, byteOffset, byteLength } = frame.points;
    const points = new Float32Array(buffer.slice(byteOffset, byteOffset + byteLength));
    frame.migrated.forEach((migrated, row) => {
      const panels = Array.from({ length: this.panels }, (_, panel) => {
        const offset = (row * this.panels + panel) * this.chains;
        const values = points.subarray(offset, offset + this.chains);
        return { values, low: Math.min(...values), high: Math.max(...values) };
      });
      const iteration = frame.start + (this.rows.length + 1) * frame.stride;
      this.rows.push({ iteration, panels, migrated, migrationOn: frame.migrationOn[row] });
    });
    return true;
  }

  extent(panel) {
    const opening = this.frame.start === 0 && this.frame.span <= OPENING_SPAN;
    const rows = this.rows.slice(opening ? 0 : this.rows.length / 3).map((row) => row.panels[panel]);
    return [Math.min(...rows.map((row) => row.low)), Math.max(...rows.map((row) => row.high))];
  }
}

class TracePanel extends Plot {
  constructor(index, { name, symbol, meaning, truth }, colours) {
    super(`Traces of ${name}`, { left: 56, right: 20, top: 7, bottom: 32 });
    Object.assign(this, { index, truth, colours, lines: document.createElement("canvas") });
    this.reading = element("span", "dmc-reading");
    const label = element("span", "dmc-label", element("b", "", name), " ", element("i", "", symbol));
    const heading = element("div", "dmc-panel-heading", label, this.reading);
    this.element = element("div", "dmc-panel", heading, element("div", "dmc-note", meaning), this.canvas);
  }

  /** The vertical axis for these extremes: its range, its ticks, and how it is bent. */
  vertical(low, high) {
    this.range = steadyRange(this.range, Math.min(low, this.truth ?? low), Math.max(high, this.truth ?? high));
    return { ticks: roundTicks(this.range, 3.5) };
  }

  draw(history, theme, followed, firstKept) {
    if (!this.visible || !history.rows.length) return;
    const { start, span } = history.frame;
    const { ticks, warp } = this.vertical(...history.extent(this.index));
    this.begin(theme, [start, start + span], this.range, warp);
    this.shade(history, firstKept);
    this.extendLines(history, followed);
    this.context.drawImage(this.lines, 0, 0, this.width, this.height);
    if (this.truth !== null) {
      const level = [this.left, this.right].map((x) => [x, this.y(this.truth)]);
      this.line(level, theme.paper, 3.5);
      this.line(level, theme.truth, 2, [6, 3]);
    }
    this.markEvents(history);
    this.axes(roundTicks([start, start + span], (this.right - this.left) / 75), ticks, "iteration");
  }

  shade({ rows }, firstKept) {
    const { context, theme } = this;
    const [migrating, burnIn] = [new Path2D(), new Path2D()];
    const kind = (row) => (row.migrationOn ? migrating : row.iteration <= firstKept ? burnIn : null);
    let from = this.left;
    rows.forEach((row, i) => {
      if (i + 1 < rows.length && kind(rows[i + 1]) === kind(row)) return;
      kind(row)?.rect(from, this.top, this.x(row.iteration) - from, this.bottom - this.top);
      from = this.x(row.iteration);
    });
    Object.assign(context, { fillStyle: theme.neutral, globalAlpha: 0.25 }).fill(migrating);
    Object.assign(context, { globalAlpha: 0.1 }).fill(burnIn);
    context.globalAlpha = 1;
  }

  extendLines({ rows, frame }, followed) {
    const key = [this.range, this.best, this.canvas.width, this.canvas.height, followed, this.theme.ink].join();
    const context = this.lines.getContext("2d");
    if (key !== this.key || rows !== this.rows) {
      Object.assign(this, { key, rows, rowsDrawn: 0 });
      Object.assign(this.lines, { width: this.canvas.width, height: this.canvas.height });
      context.scale(devicePixelRatio, devicePixelRatio);
      context.rect(this.left, this.top, this.right - this.left, this.bottom - this.top);
      context.clip();
    }
    const fresh = rows.slice(Math.max(this.rowsDrawn - 1, 0));
    this.rowsDrawn = rows.length;
    const stroke = (chain, style) => {
      Object.assign(context, style).beginPath();
      for (const row of fresh) context.lineTo(this.x(row.iteration), this.y(row.panels[this.index].values[chain]));
      context.stroke();
    };
    // Lines no wider than one device pixel take a much faster path through the browser's renderer.
    const thin = { lineWidth: 1 / devicePixelRatio, globalAlpha: Math.min(0.7 * devicePixelRatio, 1) };
    for (const chain of rows[0].panels[0].values.keys()) {
      if (chain !== followed) stroke(chain, { ...thin, strokeStyle: this.colours[chain % this.colours.length] });
    }
    // Once its points are far apart in time, a bold line would black out the rest.
    const weight = frame.stride > 4 ? thin : { lineWidth: 1.4, lineJoin: "bevel", globalAlpha: 1 };
    stroke(followed, { ...weight, strokeStyle: this.theme.ink });
  }

  markEvents({ rows, frame }) {
    const triangles = new Path2D();
    for (const x of rows.filter((row) => row.migrated).map((row) => this.x(row.iteration))) {
      triangles.moveTo(x - 3, this.top - 6);
      triangles.lineTo(x + 3, this.top - 6);
      triangles.lineTo(x, this.top);
    }
    Object.assign(this.context, { fillStyle: this.theme.ink }).fill(triangles);
    for (const x of frame.strandings.map(this.x)) {
      this.line([[x, this.top], [x, this.bottom]], this.theme.quiet, 1.5, [2, 3]);
    }
  }
}

/** A lost chain can be a million below the best, while those that have arrived differ by ten. This shows both. */
class LogPosteriorPanel extends TracePanel {
  constructor(index, colours) {
    const meaning = "how well each chain fits the data and prior (low values squeezed)";
    super(index, { name: "Log posterior", symbol: "", meaning, truth: null }, colours);
  }

  vertical(low, high) {
    if (!(Math.abs(high - this.best) < LINEAR_DEPTH)) this.best = Math.round(high);
    const warp = (value) => Math.asinh((value - this.best) / LINEAR_DEPTH);
    this.range = steadyRange(this.range, warp(low), warp(high));
    const [bottom, top] = this.range;
    const unwarp = (height) => this.best + LINEAR_DEPTH * Math.sinh(height);
    // Each tick is the roundest number near one of some evenly spaced heights.
    const ticks = [0.12, 0.37, 0.62, 0.87].map((share) => {
      const [from, to] = [share - 0.06, share + 0.06].map((near) => unwarp(bottom + near * (top - bottom)));
      let step = 10 ** Math.ceil(Math.log10(Math.max(Math.abs(from), Math.abs(to))));
      while (Math.ceil(from / step) * step > to) step /= 10;
      return Math.floor(to / step) * step;
    });
    return { ticks, warp };
  }
}
