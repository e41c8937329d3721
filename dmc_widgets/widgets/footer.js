// The row under every widget: show the Python, save the figure, save the numbers.

const PICTURE_SCALE = 2;
const PICTURE_MARGIN = 12;

function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// An image cannot see the page's stylesheets or canvases, so the copy carries its own styles and pixels.
function standaloneCopy(node) {
  if (!(node instanceof Element)) return node.cloneNode();
  const style = getComputedStyle(node);
  if (style.display === "none" && !(node instanceof SVGElement)) return document.createTextNode("");
  const isCanvas = node instanceof HTMLCanvasElement;
  const copy = isCanvas ? Object.assign(new Image(), { src: node.toDataURL() }) : node.cloneNode();
  copy.style.cssText = Array.from(style, (name) => `${name}:${style.getPropertyValue(name)}`)
    .filter((rule) => !rule.startsWith("--"))
    .join(";")
    .replaceAll(/url\("[^"#]*#/g, 'url("#');
  if (!isCanvas) copy.append(...Array.from(node.childNodes, standaloneCopy));
  if (node instanceof HTMLOptionElement) copy.toggleAttribute("selected", node.selected);
  return copy;
}

async function picture(frame) {
  const subject = frame.querySelector(".dmc-picture") ?? frame.querySelector(".dmc-stack");
  const { width, height } = subject.getBoundingClientRect();
  const markup = new XMLSerializer().serializeToString(standaloneCopy(subject));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <foreignObject width="100%" height="100%">${markup}</foreignObject></svg>`;
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(...[width, height].map((side) => (side + 2 * PICTURE_MARGIN) * PICTURE_SCALE));
  const context = canvas.getContext("2d");
  context.fillStyle = getComputedStyle(frame).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(PICTURE_SCALE, PICTURE_SCALE);
  context.drawImage(image, PICTURE_MARGIN, PICTURE_MARGIN, width, height);
  return canvas.convertToBlob();
}

// JupyterLab takes the arrow keys and Enter from a focused control, unless that very element has this attribute.
// Shift+Enter and its other shortcuts are left alone.
function keepKeys(frame, event) {
  if (!frame?.contains(event.target)) return;
  const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
  event.target.toggleAttribute("data-lm-suppress-shortcuts", plain && /^(Arrow|Enter$)/.test(event.key));
}

function render({ model, el }) {
  el.classList.add("dmc-footer");
  el.innerHTML = `<div class="dmc-row">
      <button class="jupyter-button"></button>
      <button class="jupyter-button">Save figure</button>
      <button class="jupyter-button">Save numbers</button>
    </div><pre class="dmc-code" tabindex="0"></pre>`;
  const [toggle, saveFigure, saveNumbers] = el.querySelectorAll("button");
  const code = el.querySelector("pre");
  let asked = false; // Every view of a widget hears the answer, and only the one that asked should save it.

  function showCode() {
    const showing = model.get("showing_code");
    toggle.textContent = showing ? "Hide the Python" : "Show the Python";
    toggle.ariaExpanded = showing;
    code.hidden = !showing;
    code.textContent = model.get("code");
  }
  showCode();
  model.on("change:code", showCode);
  model.on("change:showing_code", showCode);
  model.on("msg:custom", (_, buffers) => {
    if (asked) download(new Blob(buffers, { type: "text/csv" }), `${model.get("file_stem")}.csv`);
    asked = false;
  });

  toggle.onclick = () => {
    model.set("showing_code", !model.get("showing_code"));
    model.save_changes();
  };
  saveFigure.onclick = async () => download(await picture(el.closest(".dmc-widget")), `${model.get("file_stem")}.png`);
  saveNumbers.onclick = () => {
    asked = true;
    model.send({});
  };

  const onKey = (event) => keepKeys(el.closest(".dmc-widget"), event);
  addEventListener("keydown", onKey, true);
  return () => removeEventListener("keydown", onKey, true);
}

export default { render };
