// Plays a scene's trials one after another, over faint copies of them all; and, for stop trials, their staircase.

const MARGIN = { top: 28, right: 16, bottom: 42, left: 56 }; // As in the plots beside it.
const SWEEP_MS = 2400; // To cross the whole time axis.
const REST_MS = 550;
const FRAME_MS = 33;

function ticks([low, high], most) {
  const rough = (high - low) / most;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => unit * multiple >= rough);
  const first = Math.ceil(low / step);
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  const count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, k) => ((first + k) * step + 0).toFixed(decimals));
}

// A canvas with axes. What does not move is kept on a second canvas, so that a frame costs one copy and one trial.
class Plot {
  constructor(canvas) {
    this.canvas = canvas;
    this.still = new OffscreenCanvas(1, 1);
  }

  begin({ title, xLabel, yLabel, xRange, yRange, height }) {
    this.canvas.style.height = `${height}px`;
    this.canvas.ariaLabel = title;
    const width = this.canvas.clientWidth;
    const style = getComputedStyle(this.canvas);
    const theme = (name) => style.getPropertyValue(name).trim();
    Object.assign(this, { theme, ink: theme("--jp-ui-font-color1"), quiet: theme("--jp-ui-font-color2") });
    Object.assign(this, { left: MARGIN.left, right: width - MARGIN.right, top: MARGIN.top, bottom: height - MARGIN.bottom });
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
    this.line([[left, top], [left, bottom], [right, bottom]], { colour: theme("--jp-border-color1") });
    for (const tick of ticks(xRange, (right - left) / 45)) this.text(tick, this.x(+tick), bottom + 17, { size: 11 });
    for (const tick of ticks(yRange, 6)) this.text(tick, left - 8, this.y(+tick) + 4, { size: 11, align: "right" });
    this.text(title, middle, 15, { size: 13, weight: 600, colour: this.ink, room: right - left - 60 });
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

  line(points, { colour, width = 1, dash = [], alpha = 1 }) {
    const context = Object.assign(this.context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha, lineJoin: "bevel" });
    context.setLineDash(dash);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.stroke();
  }

  dot(x, y, colour, { radius = 3.5, alpha = 1, hollow = false } = {}) {
    const fillStyle = hollow ? this.theme("--jp-layout-color0") : colour;
    const context = Object.assign(this.context, { fillStyle, strokeStyle: colour, lineWidth: 1.5, globalAlpha: alpha });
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

function drawTrial(plot, trial, now, { width, alpha }) {
  for (const [colour, dashed, start, end, finished, bytes] of trial.paths) {
    if (now < start) continue;
    const last = bytes.byteLength / 4 - 1;
    const reached = now < end ? ((now - start) / (end - start)) * last : last;
    const height = (place) => bytes.getFloat32(4 * place, true);
    const point = (place) => {
      const below = Math.floor(place);
      const between = height(below) + (place - below) * (height(Math.ceil(place)) - height(below));
      return [plot.x(start + ((end - start) * place) / last), plot.y(between)];
    };
    const points = [...Array.from({ length: Math.ceil(reached) }, (_, place) => point(place)), point(reached)];
    plot.line(points, { colour, width, alpha, dash: dashed && last === 1 ? [7, 4] : [] });
    if (finished && now >= end) plot.dot(...points.at(-1), colour, { radius: 1.5 * width + 1, alpha: 2 * alpha, hollow: dashed });
  }
}

function drawBackdrop(plot, scene) {
  const { title, height, measure } = scene;
  plot.begin({ title, height, xLabel: "time from the stimulus (s)", yLabel: measure, xRange: scene.times, yRange: scene.heights });
  let lastLabel = Infinity;
  for (const [level, names] of scene.bounds.toSorted((a, b) => a[0] - b[0])) {
    const y = plot.y(level);
    if (y >= plot.top) plot.line([[plot.left, y], [plot.right, y]], { colour: plot.quiet, width: 1.2 });
    lastLabel = level === 0 ? y + 12 : Math.min(Math.max(y - 5, plot.top + 10), lastLabel - 13);
    const label = y >= plot.top ? names : `↑ ${names} at ${level.toFixed(2)}`;
    plot.text(label, plot.right, lastLabel, { align: "right", size: 11, room: (plot.right - plot.left) * 0.45 });
  }
  if (scene.deadline) drawUpright(plot, scene.deadline, "deadline", plot.quiet, "right");
  plot.clip();
  for (const trial of scene.trials) drawTrial(plot, trial, Infinity, { width: 1, alpha: 0.28 });
}

function drawUpright(plot, time, label, colour, align) {
  const x = plot.x(time);
  plot.line([[x, plot.top + 16], [x, plot.bottom]], { colour, dash: [2, 3] });
  plot.text(label, x + (align === "left" ? 4 : -4), plot.bottom - 4, { size: 11, align });
}

function drawStaircase(plot, trials, alpha) {
  const points = trials.map((trial, place) => [plot.x(place + 1), plot.y(trial.ssd)]);
  plot.line(points, { colour: plot.quiet, alpha });
  trials.forEach(({ responded }, place) => {
    plot.dot(...points[place], plot.theme(responded ? "--dmc-error" : "--dmc-stop"), { alpha, hollow: !responded });
  });
}

function render({ model, el }) {
  el.classList.add("dmc-process");
  el.innerHTML = `<div><canvas role="img"></canvas><button class="jupyter-button"></button></div><canvas role="img"></canvas>`;
  const [race, stairs] = Array.from(el.querySelectorAll("canvas"), (canvas) => new Plot(canvas));
  const button = el.querySelector("button");
  let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  let [index, elapsed, visible] = [0, playing ? 0 : SWEEP_MS, false];

  // Returns how long the current trial takes to play.
  function drawFrame() {
    const scene = model.get("scene");
    const trial = scene.trials[(index %= scene.trials.length)];
    const [first, last] = scene.times;
    const now = first + (elapsed / SWEEP_MS) * (last - first);
    const end = Math.min(trial.time ?? last, last);
    race.use(race.canvas);
    const caption = `Trial ${index + 1}${now >= end ? `: ${trial.ending}` : ""}`;
    race.text(caption, race.left + 6, race.top + 10, { align: "left", colour: race.ink, room: (race.right - race.left) * 0.7 });
    race.clip();
    if (trial.ssd !== null && now >= trial.ssd) drawUpright(race, trial.ssd, "stop signal", race.theme("--dmc-stop"), "left");
    drawTrial(race, trial, now >= end ? Infinity : now, { width: 2, alpha: 1 });
    if (scene.delays) {
      stairs.use(stairs.canvas);
      stairs.clip();
      drawStaircase(stairs, scene.trials.slice(0, index + (now >= end)), 1);
    }
    return ((end - first) / (last - first)) * SWEEP_MS + REST_MS;
  }

  function drawAll() {
    const scene = model.get("scene");
    stairs.canvas.hidden = !scene.delays;
    if (!race.canvas.clientWidth) return;
    drawBackdrop(race, scene);
    if (scene.delays) {
      const axes = { xRange: [0, scene.trials.length + 1], yRange: scene.delays, height: scene.height };
      stairs.begin({ title: "The staircase", xLabel: "stop trial", yLabel: "stop-signal delay (s)", ...axes });
      stairs.text("○ stopped   ● responded", stairs.left + 6, stairs.top + 10, { align: "left", size: 11 });
      stairs.clip();
      drawStaircase(stairs, scene.trials, 0.25);
    }
    drawFrame();
  }

  function showPlaying() {
    button.textContent = playing ? "Pause" : "Play";
  }
  button.onclick = () => {
    playing = !playing;
    showPlaying();
  };
  showPlaying();

  const timer = setInterval(() => {
    if (!playing || !visible || document.hidden || !race.x) return;
    elapsed += FRAME_MS;
    if (elapsed > drawFrame()) [index, elapsed] = [index + 1, 0];
  }, FRAME_MS);
  const observers = [
    new ResizeObserver(drawAll),
    new IntersectionObserver((entries) => (visible = entries.at(-1).isIntersecting)),
  ];
  for (const observer of observers) observer.observe(race.canvas);
  const themeChange = new MutationObserver(drawAll);
  themeChange.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  model.on("change:scene", drawAll);

  return () => {
    clearInterval(timer);
    for (const observer of [...observers, themeChange]) observer.disconnect();
  };
}

export default { render };
