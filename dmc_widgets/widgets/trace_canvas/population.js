// The chains as points on two parameters, and the move that one of them has just tried.

function describeMove({ iteration, chain, donors: [first, second], migrated, accepted }) {
  const when = `Iteration ${whole.format(iteration)}`;
  const outcome = accepted ? "✓ Accepted: it moves there." : "✕ Rejected: it stays put.";
  if (!migrated) {
    const difference = `the difference from donor ${second} to donor ${first} (dashed arrow)`;
    return `${when}, crossover: chain ${chain} proposes a step parallel to ${difference}. ${outcome}`;
  }
  if (first < 0) return `${when}, migration: chain ${chain} was not among those picked.`;
  return `${when}, migration: chain ${chain} proposes to jump to where chain ${first} is. ${outcome}`;
}

class PopulationPanel extends Plot {
  ranges = [];

  constructor({ parameters, colours, chainsHeading }, menus) {
    super("The chains on two parameters", { left: 62, right: 20, top: 7, bottom: 32 });
    Object.assign(this, { parameters, colours, caption: element("div", "dmc-note dmc-move") });
    const heading = element("div", "dmc-panel-heading", element("span", "dmc-heading", chainsHeading), ...menus);
    this.element = element("div", "dmc-panel", heading, this.caption, this.canvas);
  }

  draw(proposal, pair, theme) {
    const heldStill = proposal.position[pair[1]] === proposal.chains[proposal.chain][pair[1]];
    this.caption.textContent = describeMove(proposal) + (heldStill ? " The vertical parameter is in another block." : "");
    if (!this.visible) return;
    const { chains, chain, position, donors, migrated, accepted } = proposal;
    const truth = this.parameters.map((parameter) => parameter.trueCoordinate);
    const exists = (point) => pair.every((j) => point[j] !== null);
    for (const j of pair) {
      const values = [...chains, position, truth].filter(exists).map((point) => point[j]);
      this.ranges[j] = steadyRange(this.ranges[j], Math.min(...values), Math.max(...values));
    }
    const [xRange, yRange] = pair.map((j) => this.ranges[j]);
    const [xLabel, yLabel] = pair.map((j) => this.parameters[j].coordinate + this.parameters[j].coordinateUnit);
    this.begin(theme, xRange, yRange);
    this.axes(roundTicks(xRange, (this.right - this.left) / 75), roundTicks(yRange, 4), xLabel);
    this.context.save();
    this.context.rotate(-Math.PI / 2);
    this.context.fillText(yLabel, -(this.top + this.bottom) / 2, 8, this.bottom);
    this.context.restore();

    const place = (point) => [this.x(point[pair[0]]), this.y(point[pair[1]])];
    if (exists(truth)) {
      const [x, y] = place(truth);
      this.line([[x, this.top], [x, this.bottom]], theme.truth, 1, [6, 3]);
      this.line([[this.left, y], [this.right, y]], theme.truth, 1, [6, 3]);
    }
    chains.forEach((point, k) => this.dot(place(point), 3.5, this.colours[k % this.colours.length]));
    const labels = [[`chain ${chain}`, place(chains[chain])]];
    if (exists(position)) {
      const chosen = donors.filter((donor) => donor >= 0);
      for (const donor of chosen) this.dot(place(chains[donor]), 7, null, theme.quiet);
      if (!migrated) this.arrow(place(chains[donors[1]]), place(chains[donors[0]]), theme.quiet, [4, 3]);
      this.arrow(place(chains[chain]), place(position), theme.ink);
      labels.push([accepted ? "✓ accepted" : "✕ rejected", place(position)]);
      labels.push(...chosen.map((donor) => [`${migrated ? "chain" : "donor"} ${donor}`, place(chains[donor])]));
    }
    this.dot(place(chains[chain]), 5, theme.ink);
    this.label(labels);
  }

  dot([x, y], radius, fillStyle, strokeStyle) {
    const context = Object.assign(this.context, { fillStyle, strokeStyle, lineWidth: 1.5 });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    fillStyle ? context.fill() : context.stroke();
  }

  arrow(from, to, colour, dashes) {
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const barb = (turn) => [to[0] - 8 * Math.cos(angle + turn), to[1] - 8 * Math.sin(angle + turn)];
    this.line([from, to], colour, 1.8, dashes);
    this.line([barb(0.45), to, barb(-0.45)], colour, 1.8);
  }

  /** Write each text by its point, in the nearest place that covers neither another text nor a labelled point. */
  label(labels) {
    const taken = labels.map(([, [x, y]]) => ({ x, y, width: 10 }));
    for (const [text, [pointX, pointY]] of labels) {
      const { width } = this.context.measureText(text);
      const x = Math.min(Math.max(pointX, this.left + width / 2 + 3), this.width - width / 2);
      const clear = (y) => taken.every((it) => Math.abs(it.y - y) > 12 || Math.abs(it.x - x) > (it.width + width) / 2 + 3);
      const heights = [-15, 15, -28, 28, -41, 41, -54, 54].map((offset) => pointY + offset);
      const y = heights.find((height) => height > 6 && height < this.bottom - 6 && clear(height)) ?? pointY;
      taken.push({ x, y, width });
      Object.assign(this.context, { strokeStyle: this.theme.paper, lineWidth: 3, lineJoin: "round" }).strokeText(text, x, y);
      this.text(text, x, y, "center", this.theme.ink);
    }
  }
}
