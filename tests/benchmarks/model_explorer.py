"""Time from a slider's input to the painted redraw of every plot, in Chromium. The targets are 50 and 100 ms.

python -m tests.benchmarks.model_explorer [voila|lab] [part of a model's name]
"""

import sys

import numpy as np

from tests.browser.harness import Harness

MOVES = 24
SET_UP = """
import ipywidgets
two = dmc.Design({"S": ["left", "right"]}, ["left", "right"])
large = dmc.Design({"S": list("abc"), "F": list("wxyz"), "G": list("1234")}, list("abc"))
models = {
    "LBA": dmc.LBA(two),
    "LNR": dmc.LNR(two),
    "Wald": dmc.Wald(two, include="A"),
    "DDM": dmc.DDM(two),
    "full DDM": dmc.DDM(two, include=["sv", "sz", "st0"]),
    "stop signal, EXG3": dmc.StopSignal(two, include=["tf", "gf"]),
    "LBA, 48 cells": dmc.LBA(large, vary={"mean_v": ["F", "G", "M"], "B": "R"}),
}
choice, holder = ipywidgets.Dropdown(options=["", *models]), ipywidgets.VBox()

def show(change):
    explorer = dmc.ModelExplorer(models[change.new], seed=1)
    explorer.simulate()
    explorer.pin()
    holder.children = [explorer.add_class(f"shown-{choice.index}")]

choice.observe(show, "value")
ipywidgets.VBox([choice, holder])
"""

# The redraw is over when the frame after the picture's last change has been painted. The table changes in the
# same task as the canvases, just after them.
WATCH = """() => {
    const picture = document.querySelector(".dmc-picture");
    let input, painted, quiet;
    addEventListener("pointermove", (event) => (input = event.timeStamp), true);
    window.redrawn = () => new Promise((resolve) => (window.report = resolve));
    new MutationObserver(() => {
        requestAnimationFrame(() => scheduler.postTask(() => {
            painted = performance.now();
            clearTimeout(quiet);
            quiet = setTimeout(() => window.report?.(painted - input), 100);
        }, { priority: "user-blocking" }));
    }).observe(picture, { subtree: true, childList: true });
}"""


def drag(page):
    """Milliseconds for each step of a drag of the first slider."""
    page.evaluate(WATCH)
    handle = page.locator(".dmc-slider").get_by_role("slider").first.bounding_box()
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    times = []
    for move in range(MOVES + 2):
        page.evaluate("void (window.pending = redrawn())")
        page.mouse.move(x + 4 * (1 + abs(move % 12 - 6)), y)
        times.append(page.evaluate("pending"))
    page.mouse.up()
    return times[2:]


def main(front_end="voila", only=""):
    print(f"{f'{front_end}, with data and a ghost':<32}{'median ms':>10}{'95% ms':>10}")
    with Harness() as harness:
        page = harness.open(SET_UP, front_end, height=1400)
        menu = page.get_by_role("combobox").filter(has_text="full DDM")
        menu.wait_for()
        for index, option in enumerate(menu.locator("option").all_text_contents()):
            if (name := " ".join(option.split())) and only in name:
                menu.select_option(index=index)
                page.locator(f".shown-{index} .dmc-table").wait_for()
                page.wait_for_timeout(700)
                print("{:<32}{:>10.0f}{:>10.0f}".format(name, *np.quantile(drag(page), [0.5, 0.95])))
        harness.close_pages()


if __name__ == "__main__":
    main(*sys.argv[1:])
