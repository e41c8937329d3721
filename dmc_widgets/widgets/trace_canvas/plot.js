// Axes on a canvas, shared by the traces and the population view.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 });
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

function tickLabel(value) {
  const size = Math.abs(value);
  const text = size >= 1e12 ? value.toExponential(0) : (size >= 1e5 ? brief : exact).format(value + 0);
  return text.replace("-", "−");
}

/** About `count` round numbers between two ends. */
function roundTicks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power * 1.3 >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** The old range for as long as it holds the data and they fill a fair part of it, so that axes mostly hold still. */
function steadyRange(old, low, high) {
  const room = 0.12 * (high - low) || 0.01 * Math.abs(high) || 1;
  const fits = old && low >= old[0] && high <= old[1] && high - low + 2 * room > 0.5 * (old[1] - old[0]);
  return fits ? old : [low - room, high + room];
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class Plot {
  constructor(description, margin) {
    this.canvas = Object.assign(element("canvas", ""), { role: "img", ariaLabel: description });
    this.context = this.canvas.getContext("2d");
    this.margin = margin;
  }

  /** Take the size that the page has given the canvas. */
  measure() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    [this.canvas.width, this.canvas.height] = [this.width, this.height].map((side) => side * devicePixelRatio);
    const { left, right, top, bottom } = this.margin;
    Object.assign(this, { left, top, right: this.width - right, bottom: this.height - bottom });
  }

  get visible() {
    return this.right > this.left && this.bottom > this.top;
  }

  /** Wipe the canvas. `warp` bends the vertical axis. */
  begin(theme, xRange, yRange, warp = (value) => value) {
    const along = ([low, high], from, to) => (value) => from + ((to - from) * (value - low)) / (high - low);
    const vertical = along(yRange, this.bottom, this.top);
    Object.assign(this, { theme, x: along(xRange, this.left, this.right), y: (value) => vertical(warp(value)) });
    this.context.reset();
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `11px ${theme.font}`;
  }

  line(points, colour, width = 1, dashes = []) {
    const context = Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    context.setLineDash(dashes);
    context.beginPath();
    for (const point of points) context.lineTo(...point);
    context.stroke();
    context.setLineDash([]);
  }

  text(text, x, y, textAlign = "center", fillStyle = this.theme.quiet) {
    Object.assign(this.context, { textAlign, textBaseline: "middle", fillStyle }).fillText(text, x, y);
  }

  axes(xTicks, yTicks, xLabel) {
    const { left, right, top, bottom, theme } = this;
    this.line([[left - 0.5, top], [left - 0.5, bottom + 0.5], [right, bottom + 0.5]], theme.quiet);
    for (const tick of xTicks) {
      this.line([[this.x(tick), bottom], [this.x(tick), bottom + 4]], theme.quiet);
      this.text(tickLabel(tick), this.x(tick), bottom + 12);
    }
    for (const tick of yTicks) {
      this.line([[left - 4, this.y(tick)], [left, this.y(tick)]], theme.quiet);
      this.text(tickLabel(tick), left - 6, this.y(tick), "right");
    }
    this.text(xLabel, (left + right) / 2, bottom + 25);
  }
}
