// Axes, lines, dots and text on a canvas, in the colours of the page's theme.

const MARGIN = { top: 28, right: 14, bottom: 42, left: 54 };
const DASHES = [[], [7, 3], [2, 2]];

// The kernel sends arrays as 32-bit floats, at any alignment.
function floats(view) {
  return new Float32Array(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
}

function ticks([low, high], most) {
  const rough = (high - low) / most;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => unit * multiple >= rough);
  const first = Math.ceil(low / step);
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  const count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, k) => ((first + k) * step + 0).toFixed(decimals));
}

// A canvas with axes. What does not move is kept on a second canvas, so that a frame costs a copy and a few lines.
class Plot {
  constructor(canvas) {
    this.canvas = canvas;
    this.still = new OffscreenCanvas(1, 1);
  }

  begin({ title, xLabel, yLabel, xRange, yRange }) {
    this.canvas.ariaLabel = title;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const style = getComputedStyle(this.canvas);
    const theme = (name) => style.getPropertyValue(name).trim();
    Object.assign(this, { theme, ink: theme("--jp-ui-font-color1"), quiet: theme("--jp-ui-font-color2") });
    Object.assign(this, MARGIN, { right: width - MARGIN.right, bottom: height - MARGIN.bottom });
    this.family = style.fontFamily;
    this.x = (value) => this.left + ((value - xRange[0]) / (xRange[1] - xRange[0])) * (this.right - this.left);
    this.y = (value) => this.bottom - ((value - yRange[0]) / (yRange[1] - yRange[0])) * (this.bottom - this.top);
    for (const [side, size] of [["width", width], ["height", height]]) {
      const pixels = Math.max(1, Math.round(size * devicePixelRatio));
      if (this.canvas[side] !== pixels) this.canvas[side] = this.still[side] = pixels;
    }
    this.use(this.still);

    const { left, right, top, bottom } = this;
    const middle = (left + right) / 2;
    const rule = { colour: theme("--jp-border-color0") };
    this.line([[left, top], [left, bottom], [right, bottom]], rule);
    for (const tick of ticks(xRange, Math.min((right - left) / 36, 8))) {
      this.line([[this.x(+tick), bottom], [this.x(+tick), bottom + 4]], rule);
      this.text(tick, this.x(+tick), bottom + 17, { size: 11 });
    }
    for (const tick of ticks(yRange, 6)) {
      this.line([[left - 4, this.y(+tick)], [left, this.y(+tick)]], rule);
      this.text(tick, left - 8, this.y(+tick) + 4, { size: 11, align: "right" });
    }
    this.text(title, middle, 15, { size: 13, weight: 600, colour: this.ink, room: right - left + 2 * MARGIN.right });
    this.text(xLabel, middle, bottom + 34, { colour: this.ink });
    this.context.save();
    this.context.rotate(-Math.PI / 2);
    this.text(yLabel, -(top + bottom) / 2, 16, { colour: this.ink });
    this.context.restore();
  }

  use(canvas) {
    this.context = canvas.getContext("2d");
    this.context.reset();
    if (canvas !== this.still) this.context.drawImage(this.still, 0, 0);
    this.context.scale(devicePixelRatio, devicePixelRatio);
  }

  clip() {
    this.context.beginPath();
    this.context.rect(this.left, this.top - 4, this.right - this.left + 4, this.bottom - this.top + 8);
    this.context.clip();
  }

  // From the horizontal coordinates followed by the vertical ones, to pairs of pixels.
  points(view) {
    const values = floats(view);
    const count = values.length / 2;
    return Array.from({ length: count }, (_, place) => [this.x(values[place]), this.y(values[count + place])]);
  }

  // A missing point leaves a gap.
  line(points, { colour, width = 1, dash = [], alpha = 1, filled = false }) {
    const context = Object.assign(this.context, { strokeStyle: colour, fillStyle: colour, globalAlpha: alpha });
    Object.assign(context, { lineWidth: width, lineJoin: "bevel" });
    context.setLineDash(dash);
    context.beginPath();
    let joined = false;
    for (const [x, y] of points) {
      context[joined ? "lineTo" : "moveTo"](x, y);
      joined = Number.isFinite(x + y);
    }
    context[filled ? "fill" : "stroke"]();
  }

  dot(x, y, colour, { radius = 3.5, alpha = 1, hollow = false } = {}) {
    const fillStyle = hollow ? this.theme("--jp-layout-color0") : colour;
    const context = Object.assign(this.context, { fillStyle, strokeStyle: colour, globalAlpha: alpha });
    context.lineWidth = 1.5;
    context.setLineDash([]);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  text(text, x, y, { size = 12, weight = 400, align = "center", colour = this.quiet, room = Infinity } = {}) {
    const font = `${weight} ${size}px ${this.family}`;
    const context = Object.assign(this.context, { font, fillStyle: colour, textAlign: align, globalAlpha: 1 });
    while (text.length > 2 && context.measureText(text).width > room) text = `${text.slice(0, -2)}…`;
    context.fillText(text, x, y);
  }
}
