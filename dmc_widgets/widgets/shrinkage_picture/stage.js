// The Shrinkage widget's plots. It follows the explorer's canvas.js in one module.

const ROWS = { top: 10, base: 130, true: 158, none: 215, partial: 310, complete: 385, axis: 410, bottom: 452 };
const [LEFT, RIGHT] = [72, 14];
const KEY_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function shape(parent, tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function showLegend(parent, keys) {
  parent.replaceChildren();
  for (const [text, swatch, colour] of keys) {
    const [key, sample] = [document.createElement("span"), document.createElement("i")];
    sample.className = `dmc-swatch-${swatch}`;
    sample.style.color = colour;
    key.append(sample, text);
    parent.append(key);
  }
}

// Returns each person's marks, as pairs of pixels from the top row to the bottom one.
function drawEstimates(svg, { axis, label, labels, curves, people, subjects, chosen }) {
  const right = svg.clientWidth - RIGHT;
  const x = (value) => LEFT + Math.min(Math.max((value - axis[0]) / (axis[1] - axis[0]), 0), 1) * (right - LEFT);
  const kinds = ["true", "none", "partial", "complete"].filter((kind) => kind in people);
  svg.replaceChildren();

  const peak = Math.max(...Object.values(curves).flat());
  for (const [name, densities] of Object.entries(curves)) {
    const points = densities.map((density, k) => [
      LEFT + ((k + 0.5) / densities.length) * (right - LEFT),
      ROWS.base - (density / peak) * (ROWS.base - ROWS.top),
    ]);
    if (name === "estimated") shape(svg, "polygon", { class: "dmc-area", points: [LEFT, ROWS.base, points, right, ROWS.base] });
    shape(svg, "polyline", { class: `dmc-curve dmc-pooling-${name === "true" ? name : "partial"}`, points });
  }
  const rowLabel = (text, y) =>
    text.split(" ").forEach((word, k, all) => shape(svg, "text", { x: 0, y: y + 4 + 14 * k - 7 * (all.length - 1) }, word));
  rowLabel("Population density", (ROWS.top + ROWS.base) / 2);
  for (const kind of kinds) rowLabel(labels[kind] ?? "True values", ROWS[kind]);
  for (const row of ["base", ...kinds, "axis"]) {
    shape(svg, "line", { class: row === "axis" ? "dmc-axis" : "dmc-guide", x1: LEFT, x2: right, y1: ROWS[row], y2: ROWS[row] });
  }
  for (const tick of ticks(axis, Math.min((right - LEFT) / 50, 10))) {
    shape(svg, "line", { class: "dmc-axis", x1: x(+tick), x2: x(+tick), y1: ROWS.axis, y2: ROWS.axis + 4 });
    shape(svg, "text", { class: "dmc-tick", x: x(+tick), y: ROWS.axis + 17, "text-anchor": "middle" }, tick);
  }
  shape(svg, "text", { x: (LEFT + right) / 2, y: ROWS.axis + 35, "text-anchor": "middle" }, label);

  const marks = subjects.map((_, person) => kinds.map((kind) => [x(people[kind][person]), ROWS[kind]]));
  for (const person of [...subjects.keys()].filter((other) => other !== chosen).concat(chosen)) {
    const isChosen = person === chosen;
    const group = shape(svg, "g", { class: `dmc-person${isChosen ? " dmc-chosen" : ""}`, "data-person": person });
    shape(group, "title", {}, `Person ${subjects[person]}`);
    const [apart, partial, complete] = marks[person].slice(-3);
    shape(group, "polyline", { class: "dmc-join", points: [apart, partial] });
    shape(group, "polyline", { class: "dmc-join dmc-faint", points: [partial, complete] });
    if (isChosen) {
      for (const kind of ["none", "partial"]) {
        const [x1, x2] = ["lower", "upper"].map((end) => x(people[`${kind}_${end}`][person]));
        shape(group, "line", { class: `dmc-interval dmc-pooling-${kind}`, x1, x2, y1: ROWS[kind], y2: ROWS[kind] });
      }
      const [x1] = marks[person][0];
      if (people.true) shape(group, "line", { class: "dmc-curve dmc-pooling-true", x1, x2: x1, y1: ROWS.true, y2: ROWS.axis });
    }
    kinds.forEach((kind, row) => {
      const [[cx, cy], r] = [marks[person][row], isChosen ? 6 : 4];
      const style = { class: `dmc-mark dmc-pooling-${kind}` };
      if (kind === "true") shape(group, "polygon", { ...style, points: [cx - r, cy, cx, cy - r, cx + r, cy, cx, cy + r] });
      else shape(group, "circle", { ...style, cx, cy, r });
    });
  }
  return marks;
}

// The person whose marks, or the line between them, pass nearest to a point.
function nearest(marks, x, y) {
  const distances = marks.map((own) => {
    const points = own.length > 3 && y < (ROWS.true + ROWS.none) / 2 ? [own[0], [own[0][0], ROWS.none]] : own.slice(-3);
    const [[x1, y1], [x2, y2]] = points.length > 2 && y > points[1][1] + 8 ? points.slice(1) : points;
    return Math.abs(x1 + (x2 - x1) * Math.min(Math.max((y - y1) / (y2 - y1), 0), 1) - x);
  });
  return distances.indexOf(Math.min(...distances));
}

function drawPerson(plot, { title, times, outcomes }) {
  plot.begin({ title, xLabel: "RT (s)", yLabel: "cumulative probability", xRange: [0, times.at(-1)], yRange: [0, 1] });
  plot.use(plot.canvas);
  for (const { colour, observed, none, partial } of outcomes) {
    const points = (values) => values.map((value, k) => [plot.x(times[k]), plot.y(value)]);
    plot.line([...points(observed), [plot.right, plot.bottom]], { colour, alpha: 0.22, filled: true });
    plot.line(points(observed), { colour, alpha: 0.6 });
    plot.line(points(none), { colour, width: 1.5, dash: DASHES[1] });
    plot.line(points(partial), { colour, width: 2 });
  }
}

function render({ model, el }) {
  el.innerHTML = `<div class="dmc-note dmc-waiting">The estimates appear here once the fits have finished.</div>
    <div class="dmc-shrinkage">
      <div><div class="dmc-heading"></div><div class="dmc-legend"></div>
        <svg height="${ROWS.bottom}" tabindex="0" role="slider" data-lm-suppress-shortcuts="true"
          aria-label="People's estimates. The arrow keys choose a person."></svg></div>
      <div><div class="dmc-scores"></div><div><canvas role="img"></canvas><div class="dmc-legend"></div></div></div>
    </div>`;
  const [waiting, stage] = el.children;
  const [svg, plot] = [el.querySelector("svg"), new Plot(el.querySelector("canvas"))];
  const legends = el.querySelectorAll(".dmc-legend");
  let [marks, chosen] = [[], 0];

  function draw() {
    const scene = model.get("scene");
    stage.hidden = !(waiting.hidden = Boolean(scene.people));
    if (!svg.clientWidth) return;
    [marks, chosen] = [drawEstimates(svg, scene), scene.chosen];
    Object.assign(svg, { ariaValueNow: chosen, ariaValueMax: marks.length - 1, ariaValueText: scene.person.title });
    drawPerson(plot, scene.person);
    el.querySelector(".dmc-heading").textContent = scene.title;
    el.querySelector(".dmc-scores").innerHTML = scene.scores; // The kernel has escaped its labels.
    showLegend(legends[0], [
      ["estimated population", "area", "var(--dmc-posterior)"],
      ...(scene.people.true ? [["truth", "dashed", "var(--dmc-true)"]] : []),
      ["chosen person, with 95% intervals (click another)", "solid", "inherit"],
    ]);
    showLegend(legends[1], [
      ...scene.person.outcomes.map(({ name, colour }) => [`${name} (data)`, "area", colour]),
      ["partial pooling", "solid", "inherit"],
      ["no pooling", "dashed", "inherit"],
    ]);
  }
  const dim = () => stage.classList.toggle("dmc-stale", model.get("stale"));

  svg.onclick = ({ clientX, clientY }) => {
    const { left, top } = svg.getBoundingClientRect();
    model.send({ person: nearest(marks, clientX - left, clientY - top) });
  };
  svg.onkeydown = (event) => {
    if (!(event.key in KEY_STEPS)) return;
    event.preventDefault();
    const order = [...marks.keys()].sort((one, other) => marks[one].at(-3)[0] - marks[other].at(-3)[0]);
    chosen = order.at((order.indexOf(chosen) + KEY_STEPS[event.key]) % order.length);
    model.send({ person: chosen });
  };

  const [resize, theme] = [new ResizeObserver(draw), new MutationObserver(draw)];
  resize.observe(el);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  model.on("change:scene", draw);
  model.on("change:stale", dim);
  draw();
  dim();
  return () => [resize, theme].forEach((observer) => observer.disconnect());
}

export default { render };
