// Lays the panels out, and keeps them in step with the kernel.

function readTheme(el) {
  const style = getComputedStyle(el);
  const variables = {
    ink: "--jp-ui-font-color0",
    quiet: "--jp-ui-font-color2",
    paper: "--jp-layout-color0",
    font: "--jp-ui-font-family",
    truth: "--dmc-true",
    neutral: "--dmc-neutral",
  };
  return Object.fromEntries(Object.entries(variables).map(([role, name]) => [role, style.getPropertyValue(name)]));
}

function menu(model, trait, label, options, read, write) {
  const select = Object.assign(element("select", "", ...options.map((text) => new Option(text))), { ariaLabel: label });
  const follow = () => (select.selectedIndex = read(model.get(trait)));
  follow();
  model.on(`change:${trait}`, follow);
  select.onchange = () => {
    model.set(trait, write(select.selectedIndex, model.get(trait)));
    model.save_changes();
  };
  return element("label", "dmc-note", `${label} `, select);
}

function legend(simulated) {
  const keys = [
    ["solid", "followed chain"],
    ["migration", "migration"],
    ["migrating", "migration on: left out"],
    ["burn-in", "burn-in: left out"],
    ["dotted", "stranded here"],
    ...(simulated ? [["dashed dmc-truth", "true value"]] : []),
  ];
  return element("div", "dmc-legend", ...keys.map(([kind, text]) => element("span", "", element("i", `dmc-swatch-${kind}`), text)));
}

function showReadings({ rhat, ess, met, counts }, panels) {
  panels.forEach(({ reading }, j) => {
    const known = Number.isFinite(rhat?.[j]) && Number.isFinite(ess[j]);
    const text = known ? `R-hat ${rhat[j].toFixed(rhat[j] < 2 ? 3 : 1)} · ESS ${whole.format(Math.floor(ess[j]))}` : "";
    reading.textContent = known && !counts ? `(${text})` : met?.[j] ? `✓ ${text}` : text;
    reading.classList.toggle("dmc-met", Boolean(met?.[j]));
  });
}

function render({ model, el }) {
  const setup = model.get("setup");
  const { parameters, chains, colours, framesPerReceipt } = setup;
  const history = new History(parameters.length + 1, chains);
  const panels = parameters.map((parameter, j) => new TracePanel(j, parameter, colours));
  const logPosterior = new LogPosteriorPanel(parameters.length, colours);
  const coordinates = parameters.map((parameter) => parameter.coordinate);
  const population = new PopulationPanel(setup, [
    ...["across", "up"].map((label, axis) =>
      menu(model, "pair", label, coordinates, (pair) => pair[axis], (j, pair) => pair.with(axis, j)),
    ),
    menu(model, "chain", "follow chain", Array.from({ length: chains }, (_, k) => `${k}`), Number, Number),
  ]);
  const [counter, rates] = [element("b", "dmc-iteration"), element("span", "dmc-rates")];
  const grid = element("div", "dmc-panels", ...panels.map((panel) => panel.element));
  grid.style.setProperty("--columns", [3, 5, 6, 9].includes(panels.length) ? 3 : 4);
  el.classList.add("dmc-traces");
  el.append(
    element("div", "dmc-status", counter, rates),
    element("div", "dmc-overview", logPosterior.element, population.element),
    grid,
    legend(parameters[0].truth !== null),
  );

  let theme, request, proposalDrawn;
  let reported = 0;
  function draw() {
    request = null;
    const { frame } = history;
    if (!frame || !theme) return;
    const { firstKept = 0, counts, acceptance } = model.get("readings");
    for (const panel of [logPosterior, ...panels]) panel.draw(history, theme, model.get("chain"), firstKept);
    if (proposalDrawn !== model.get("proposal")) {
      proposalDrawn = model.get("proposal");
      population.draw(proposalDrawn, model.get("pair"), theme);
    }
    counter.textContent = `Iteration ${whole.format(frame.iteration)}`;
    rates.textContent = [
      `${whole.format(counts ? Math.max(frame.iteration - firstKept, 0) : 0)} kept`,
      ...(Number.isFinite(acceptance) ? [`acceptance rate ${whole.format(100 * acceptance)}%`] : []),
      ...(frame.stride > 1 ? [`1 iteration in ${frame.stride} drawn`] : []),
    ].join(" · ");
    if (frame.serial - reported >= framesPerReceipt) model.send({ drawn: (reported = frame.serial) });
  }
  const drawSoon = () => (request ??= requestAnimationFrame(draw));

  function refresh() {
    theme = readTheme(el);
    for (const plot of [logPosterior, population, ...panels]) plot.measure();
    proposalDrawn = null;
    draw();
  }

  let waitingForWhole = false;
  function receive() {
    const added = history.add(model.get("frame"));
    if (!added && !waitingForWhole) model.send({ resend: true });
    waitingForWhole = !added;
    drawSoon();
  }
  receive();
  showReadings(model.get("readings"), panels);
  model.on("change:frame", receive);
  model.on("change:proposal", drawSoon);
  model.on("change:pair", refresh);
  model.on("change:readings", () => {
    showReadings(model.get("readings"), panels);
    drawSoon();
  });

  const [resizing, theming] = [new ResizeObserver(refresh), new MutationObserver(refresh)];
  for (const plot of [logPosterior, population, ...panels]) resizing.observe(plot.canvas);
  theming.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  return () => {
    resizing.disconnect();
    theming.disconnect();
    cancelAnimationFrame(request);
  };
}

export default { render };
