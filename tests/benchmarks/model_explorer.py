"""Time from a slider's input to the painted redraw of every plot, in Chromium. The targets are 50 and 100 ms.

The last column is the CPU time of the page's main thread for a move, which a busy machine disturbs less.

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
            quiet = setTimeout(() => window.report?.(painted - input), 40);
        }, { priority: "user-blocking" }));
    }).observe(picture, { subtree: true, childList: true });
}"""


def drag(page):
    """Milliseconds for each step of a drag of the first slider."""
    page.evaluate(WATCH)
    slider = page.get_by_role("slider").first
    track, share = slider.bounding_box(), slider.evaluate("s => (s.value - s.min) / (s.max - s.min)")
    x, y = track["x"] + 8 + share * (track["width"] - 16), track["y"] + track["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_timeout(200)
    times = []
    for move in range(MOVES + 2):
        page.evaluate("void (window.pending = redrawn())")
        page.mouse.move(x + 4 * (1 + abs(move % 12 - 6)), y)
        times.append(page.evaluate("pending"))
    page.mouse.up()
    return times[2:]


def cpu_seconds(session):
    return next(
        one["value"] for one in session.send("Performance.getMetrics")["metrics"] if one["name"] == "TaskDuration"
    )


def main(front_end="voila", only=""):
    print(f"{f'{front_end}, with data and a ghost':<32}{'median ms':>10}{'95% ms':>10}{'page CPU ms':>13}")
    with Harness() as harness:
        page = harness.open(SET_UP, front_end, height=1400)
        menu = page.get_by_role("combobox").filter(has_text="full DDM")
        menu.wait_for()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        for index, option in enumerate(menu.locator("option").all_text_contents()):
            if (name := " ".join(option.split())) and only in name:
                menu.select_option(index=index)
                page.locator(f".shown-{index} .dmc-table").wait_for()
                page.wait_for_timeout(700)
                start, (median, slow) = cpu_seconds(session), np.quantile(drag(page), [0.5, 0.95])
                cpu = 1000 * (cpu_seconds(session) - start) / (MOVES + 2)
                print(f"{name:<32}{median:>10.0f}{slow:>10.0f}{cpu:>13.0f}")
        harness.close_pages()


if __name__ == "__main__":
    main(*sys.argv[1:])
