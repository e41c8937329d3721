// The design's form, and the table of which parameter varies with what. The user's labels only ever become text nodes.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const labels = (text) => text.split(",").map((one) => one.trim()).filter(Boolean);
const field = (name, ...controls) => [make("span", { className: "dmc-note" }, name), make("div", {}, ...controls)];
const button = (text, ariaLabel, onclick) => make("button", { className: "jupyter-button", ariaLabel, onclick }, text);

function menu(ariaLabel, options, selectedIndex, chosen) {
  const select = make("select", { ariaLabel }, ...options.map((text) => make("option", {}, text)));
  return Object.assign(select, { selectedIndex, onchange: () => chosen(select.selectedIndex) });
}

function render({ model, el }) {
  const catalogue = model.get("catalogue");
  const [fields, answers, table] = [make("div", { className: "dmc-form" }), make("div"), make("table")];
  table.className = "dmc-table";
  el.classList.add("dmc-builder");
  el.dataset.lmSuppressShortcuts = true; // Or JupyterLab would take keys that are meant for the menus.
  el.append(fields, make("div", { className: "dmc-wide" }, table));
  let form;

  function send() {
    model.set("form", structuredClone(form));
    model.save_changes();
  }

  // What depends on a text box follows each keystroke, so that nothing is rebuilt under the focus as it moves on.
  function textBox(ariaLabel, owner, key, typed = () => {}) {
    const input = make("input", { type: "text", ariaLabel, value: owner[key], spellcheck: false, onchange: send });
    input.oninput = () => {
      owner[key] = input.value;
      typed();
    };
    return input;
  }

  function tick(ariaLabel, list, name, disabled, after = () => {}) {
    const input = make("input", { type: "checkbox", ariaLabel, checked: list.includes(name), disabled });
    input.onchange = () => {
      if (input.checked) list.push(name);
      else list.splice(list.indexOf(name), 1);
      after();
      send();
    };
    return input;
  }

  function matchAnswers() {
    const [stimuli, responses] = [labels(form.stimuli), labels(form.responses)];
    const guess = (stimulus, place) => (responses.includes(stimulus) ? responses.indexOf(stimulus) : place % responses.length);
    form.correct = stimuli.map((stimulus, place) => (responses.length ? guess(stimulus, place) : -1));
    showAnswers();
  }

  function showAnswers() {
    const options = ["(none)", ...labels(form.responses)];
    const answer = (stimulus, place) =>
      menu(`Correct response to ${stimulus}`, options, form.correct[place] + 1, (index) => {
        form.correct[place] = index - 1;
        send();
      });
    answers.replaceChildren(...labels(form.stimuli).map((one, place) => make("label", {}, `${one} → `, answer(one, place))));
  }

  function showTable() {
    const families = catalogue[form.model];
    const columns = [...form.factors.map(({ name, affects }) => [name, affects]), ["stimulus", form.affects.S]];
    const perTrial = columns.length;
    if (families.some((one) => one.perAccumulator)) columns.push(["match", form.affects.M], ["response", form.affects.R]);
    const rows = families.map(({ name, meaning, optional, perAccumulator }) => {
      const isOff = () => optional && !form.include.includes(name);
      const ticks = columns.map(([column, list], place) =>
        place < perTrial || perAccumulator ? tick(`${name} varies with ${column}`, list, name, isOff()) : "",
      );
      const switched = () =>
        ticks.forEach((input, place) => {
          if (!input) return;
          if (input.checked) columns[place][1].splice(columns[place][1].indexOf(name), 1);
          Object.assign(input, { checked: false, disabled: isOff() });
        });
      const used = optional ? tick(`Include ${name}`, form.include, name, false, switched) : "";
      const heading = make("th", { className: "dmc-label" }, make("b", {}, name), " ", make("span", {}, meaning));
      return make("tr", {}, heading, ...[used, ...ticks].map((one) => make("td", {}, one)));
    });
    const headings = ["Parameter, and what it varies with", "include", ...columns.map(([column]) => column)];
    table.replaceChildren(make("tr", {}, ...headings.map((text) => make("th", {}, text))), ...rows);
  }

  // Families differ between models, so the ticks start again, with the first factor on the model's rate.
  function chooseModel(index) {
    form.model = Object.keys(catalogue)[index];
    const families = catalogue[form.model];
    const byMatch = families.filter((one) => one.byMatch).map((one) => one.name);
    Object.assign(form, { affects: { S: [], M: byMatch, R: [] }, include: [] });
    form.factors.forEach((factor, place) => (factor.affects = place ? [] : [byMatch[0] ?? "v"]));
    showTable();
    send();
  }

  function changeFactors(change) {
    change();
    show();
    send();
    fields.querySelector(".dmc-add").focus();
  }

  function addFactor() {
    let number = form.factors.length + 1;
    while (form.factors.some(({ name }) => name === `factor${number}`)) number += 1;
    form.factors.push({ name: `factor${number}`, levels: "low, high", affects: [] });
  }

  function show() {
    const models = Object.keys(catalogue);
    const add = button("Add a factor", null, () => changeFactors(addFactor));
    add.classList.add("dmc-add");
    fields.replaceChildren(
      ...field("Model", menu("Model", models, models.indexOf(form.model), chooseModel)),
      ...field("Stimuli", textBox("Stimuli", form, "stimuli", matchAnswers)),
      ...field("Responses", textBox("Responses", form, "responses", matchAnswers)),
      make("span", { className: "dmc-note" }, "Correct"),
      answers,
      ...form.factors.flatMap((factor, place) =>
        field(
          `Factor ${place + 1}`,
          textBox(`Name of factor ${place + 1}`, factor, "name", showTable),
          textBox(`Levels of factor ${place + 1}`, factor, "levels"),
          button("✕", `Remove factor ${place + 1}`, () => changeFactors(() => form.factors.splice(place, 1))),
        ),
      ),
      ...field("", add, make("span", { className: "dmc-note" }, "Put commas between labels.")),
    );
    showAnswers();
    showTable();
  }

  let heard;
  function hear() {
    const text = JSON.stringify(model.get("form"));
    if (text !== heard && text !== JSON.stringify(form)) {
      form = JSON.parse(text);
      show();
    }
    heard = text;
  }
  model.on("change:form", hear);
  hear();
}

export default { render };
