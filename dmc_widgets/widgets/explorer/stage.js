// The explorer's plots and table. It follows canvas.js and animation.js in one module.

const FRAME_MS = 33;
const YIELD_MS = 200; // The animation waits this long after a redraw, so that a drag has the browser to itself.
const PANELS = 3;

function drawStill(plot, panel) {
  plot.begin(panel);
  plot.clip();
  panel.bars.forEach((bars, k) => {
    plot.line(plot.points(bars), { colour: panel.colours[k], alpha: 0.25, filled: true });
  });
  drawLines(plot, panel.ghost, () => panel.ghostColour, 1.5, panel);
  panel.dots.forEach((dots, k) => {
    for (const [x, y] of plot.points(dots)) plot.dot(x, y, panel.colours[k], { radius: 2.6, hollow: k % 2 === 1 });
  });
}

function drawLive(plot, panel, { guide, lines }) {
  plot.use(plot.canvas);
  plot.clip();
  plot.line(plot.points(guide), { colour: plot.quiet, alpha: 0.3 });
  drawLines(plot, lines, (k) => panel.colours[k], 2, panel);
}

function drawLines(plot, lines, colourOf, width, { dashes }) {
  lines.forEach((line, k) => plot.line(plot.points(line), { colour: colourOf(k), width, dash: DASHES[dashes[k]] }));
}

function render({ model, el }) {
  const canvas = '<canvas role="img"></canvas>';
  el.innerHTML = `<div class="dmc-stage">
      <div>${canvas}<button class="jupyter-button"></button></div>${canvas.repeat(1 + PANELS)}
    </div><div class="dmc-likelihood"></div><div class="dmc-scroll" tabindex="0"></div>`;
  const [stage, likelihood, table] = el.children;
  const [race, stairs, ...plots] = Array.from(el.querySelectorAll("canvas"), (one) => new Plot(one));
  const player = new Player(race, stairs, !matchMedia("(prefers-reduced-motion: reduce)").matches);
  let [drawnPanels, drawnAt, visible] = [null, 0, false];

  function draw() {
    const [panels, live] = [model.get("panels"), model.get("live")];
    stairs.canvas.hidden = !live.process.stairs;
    stage.classList.toggle("dmc-stopping", Boolean(live.process.stairs));
    if (race.canvas.clientWidth) {
      player.show(live.process);
      plots.forEach((plot, k) => {
        if (panels !== drawnPanels) drawStill(plot, panels[k]);
        drawLive(plot, panels[k], live.panels[k]);
      });
      drawnPanels = panels;
    }
    drawnAt = performance.now();
    // The kernel has escaped every label in these.
    likelihood.innerHTML = live.likelihood;
    table.innerHTML = live.table;
  }

  function drawAfresh() {
    drawnPanels = null;
    draw();
  }

  const button = el.querySelector("button");
  const label = () => (button.textContent = player.playing ? "Pause" : "Play");
  button.onclick = () => {
    player.playing = !player.playing;
    label();
  };
  label();

  const timer = setInterval(() => {
    const dragging = performance.now() - drawnAt < YIELD_MS;
    if (player.playing && player.process && visible && !document.hidden && !dragging) player.advance(FRAME_MS);
  }, FRAME_MS);
  const resize = new ResizeObserver(drawAfresh);
  const sight = new IntersectionObserver((entries) => (visible = entries.at(-1).isIntersecting));
  const theme = new MutationObserver(drawAfresh);
  resize.observe(race.canvas);
  sight.observe(stage);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  model.on("change:live", draw);
  model.on("change:panels", draw);

  return () => {
    clearInterval(timer);
    for (const observer of [resize, sight, theme]) observer.disconnect();
  };
}

export default { render };
