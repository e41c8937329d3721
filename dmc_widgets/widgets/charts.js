// A canvas for each chart. `Plot`, `floats` and `DASHES` come from explorer/canvas.js.

function draw(plot, chart) {
  plot.begin(chart);
  plot.use(plot.canvas);
  plot.clip();
  for (const { points, colour, radius, hollow, dash, ...style } of chart.marks) {
    if (radius) for (const [x, y] of plot.points(points)) plot.dot(x, y, colour, { radius, hollow });
    else plot.line(plot.points(points), { colour, dash: DASHES[dash], ...style });
  }
  plot.canvas.style.cursor = chart.ids.byteLength ? "pointer" : "";
}

function nearest(plot, chart, { offsetX, offsetY }) {
  const distances = plot.points(chart.targets).map(([x, y]) => Math.hypot(x - offsetX, y - offsetY || 0));
  return floats(chart.ids)[distances.indexOf(Math.min(...distances))];
}

function render({ model, el }) {
  const plots = [];
  let waiting = false;

  function addPlot(place) {
    const plot = new Plot(el.appendChild(Object.assign(document.createElement("canvas"), { role: "img" })));
    plot.canvas.onclick = (event) => {
      const id = nearest(plot, model.get("charts")[place], event);
      if (id !== undefined) model.send({ id });
    };
    return plot;
  }

  // However fast the messages come, only the newest is drawn.
  function redraw() {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      const charts = model.get("charts");
      while (plots.length > charts.length) plots.pop().canvas.remove();
      while (plots.length < charts.length) plots.push(addPlot(plots.length));
      charts.forEach((chart, place) => draw(plots[place], chart));
    });
  }

  const [resized, themed] = [new ResizeObserver(redraw), new MutationObserver(redraw)];
  resized.observe(el);
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  model.on("change:charts", redraw);
  redraw();
  return () => [resized, themed].forEach((observer) => observer.disconnect());
}

export default { render };
