// A slider and a number box for each parameter. Only the user's own input is sent to the kernel.

function addRow(model, el, { name, symbol, meaning, low, high, decimals }) {
  const row = Object.assign(document.createElement("div"), { className: "dmc-slider" });
  row.innerHTML = `<div class="dmc-label"><b></b> <i></i> <span></span></div>
    <input type="range"><input type="text" inputmode="decimal" spellcheck="false">`;
  [name, symbol, meaning].forEach((text, place) => (row.firstChild.children[place].textContent = text));
  const [slider, box] = row.querySelectorAll("input");
  Object.assign(slider, { ariaLabel: `${name}: ${meaning}`, step: `1e${-decimals}` });
  box.ariaLabel = name;
  el.append(row);

  let [shown, written] = [null, ""];
  function show() {
    const value = model.get("values")[name];
    if (value === shown) return;
    shown = value;
    // The range grows to hold a value from beyond it. Its ends stay on whole steps.
    [low, high] = [Math.min(low, value), Math.max(high, value)];
    const steps = (end) => Number((end * 10 ** decimals).toPrecision(12));
    [slider.min, slider.max] = [low, high].map((end) => `${Math.ceil(steps(end))}e${-decimals}`);
    slider.value = value;
    const places = Math.max(decimals + !Number.isInteger(steps(value)), 0);
    box.value = written = value.toFixed(places);
  }

  function send(value) {
    shown = null;
    if (Number.isFinite(value)) {
      model.set("values", { ...model.get("values"), [name]: value });
      model.save_changes();
    }
    show();
  }
  slider.oninput = () => send(slider.valueAsNumber);
  box.onchange = () => {
    // What `show` wrote is rounded, and must not come back as the value.
    if (box.value !== written) send(box.value.trim() ? Number(box.value.replace(",", ".").replace("−", "-")) : NaN);
  };
  box.onkeydown = ({ key }) => {
    if (key === "Enter") box.onchange(); // JupyterLab cancels what Enter would do by itself.
  };
  model.on("change:values", show);
  show();
}

function render({ model, el }) {
  el.classList.add("dmc-sliders");
  for (const row of model.get("rows")) addRow(model, el, row);
}

export default { render };
