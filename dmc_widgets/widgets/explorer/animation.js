// Plays trials one after another, over faint copies of them all; and, for stop trials, their staircase.

const SWEEP_MS = 2400; // To cross the whole time axis.
const REST_MS = 550;

function drawTrial(plot, trial, now, { width, alpha }) {
  for (const [colour, dashes, start, end, finished, view] of trial.paths) {
    if (now < start) continue;
    const heights = floats(view);
    const last = heights.length - 1;
    const reached = now < end ? ((now - start) / (end - start)) * last : last;
    const point = (place) => {
      const below = Math.floor(place);
      const height = heights[below] + (place - below) * (heights[Math.ceil(place)] - heights[below]);
      return [plot.x(start + ((end - start) * place) / last), plot.y(height)];
    };
    const points = [...Array.from({ length: Math.ceil(reached) }, (_, place) => point(place)), point(reached)];
    // Dashes are lost on a jagged path, so the dot at its end is hollow too.
    plot.line(points, { colour, width, alpha, dash: DASHES[last === 1 ? dashes : 0] });
    const dot = { radius: 1.5 * width + 1, alpha: Math.min(2 * alpha, 1), hollow: dashes > 0 };
    if (finished && now >= end) plot.dot(...points.at(-1), colour, dot);
  }
}

function drawBounds(plot, bounds) {
  let labelAt = Infinity;
  for (const [level, names] of bounds.toSorted((a, b) => a[0] - b[0])) {
    const y = plot.y(level);
    if (y >= plot.top) plot.line([[plot.left, y], [plot.right, y]], { colour: plot.quiet, width: 1.2 });
    labelAt = level === 0 ? y + 11 : Math.min(Math.max(y - 5, plot.top + 10), labelAt - 13);
    const label = y >= plot.top ? names : `↑ ${names} at ${level.toFixed(2)}`;
    plot.text(label, plot.right, labelAt, { align: "right", size: 11, room: (plot.right - plot.left) * 0.45 });
  }
}

function drawUpright(plot, time, label, colour, align) {
  const x = plot.x(time);
  plot.line([[x, plot.top + 16], [x, plot.bottom]], { colour, dash: DASHES[2] });
  plot.text(label, x + (align === "left" ? 4 : -4), plot.bottom - 4, { size: 11, align });
}

function drawStaircase(plot, trials, alpha) {
  const points = trials.map((trial, place) => [plot.x(place + 1), plot.y(trial.ssd)]);
  plot.clip();
  plot.line(points, { colour: plot.quiet, alpha });
  trials.forEach(({ responded }, place) => {
    plot.dot(...points[place], plot.theme(responded ? "--dmc-error" : "--dmc-stop"), { alpha, hollow: !responded });
  });
}

class Player {
  index = 0;

  constructor(race, stairs, playing) {
    Object.assign(this, { race, stairs, playing, elapsed: playing ? 0 : SWEEP_MS });
  }

  show(process) {
    const { race, stairs } = Object.assign(this, { process });
    race.begin(process.race);
    drawBounds(race, process.bounds);
    if (process.deadline) drawUpright(race, process.deadline, "deadline", race.quiet, "right");
    race.clip();
    for (const trial of process.trials) drawTrial(race, trial, Infinity, { width: 1, alpha: 0.28 });
    if (process.stairs) {
      stairs.begin(process.stairs);
      stairs.text("○ stopped   ● responded", stairs.left + 6, stairs.top + 10, { align: "left", size: 11 });
      drawStaircase(stairs, process.trials, 0.25);
    }
    this.stepsDrawn = -1;
    this.advance(0);
  }

  advance(milliseconds) {
    const { race, stairs, process } = this;
    const trial = process.trials[(this.index %= process.trials.length)];
    const [first, last] = process.race.xRange;
    const duration = ((Math.min(trial.time ?? last, last) - first) / (last - first)) * SWEEP_MS;
    const over = (this.elapsed += milliseconds) >= duration;
    const now = over ? Infinity : first + (this.elapsed / SWEEP_MS) * (last - first);
    race.use(race.canvas);
    const caption = `Trial ${this.index + 1}${over ? `: ${trial.ending}` : ""}`;
    const room = (race.right - race.left) * 0.75;
    race.text(caption, race.left + 6, race.top + 10, { align: "left", colour: race.ink, room });
    race.clip();
    if (now >= (trial.ssd ?? NaN)) drawUpright(race, trial.ssd, "signal", race.theme("--dmc-stop"), "left");
    drawTrial(race, trial, now, { width: 2, alpha: 1 });
    if (process.stairs && this.stepsDrawn !== this.index + over) {
      stairs.use(stairs.canvas);
      drawStaircase(stairs, process.trials.slice(0, (this.stepsDrawn = this.index + over)), 1);
    }
    if (milliseconds && this.elapsed > duration + REST_MS) [this.index, this.elapsed] = [this.index + 1, 0];
  }
}
