"""TraceViewer's frames a second, and the time from a click to its answer on the screen: 6 parameters, 18 chains."""

import numpy as np
import pandas as pd

from tests.browser.harness import FRONT_ENDS, Harness
from tests.browser.trace_viewer_page import SIX_PARAMETERS, ViewerPage

SECONDS = 3
REPEATS = 5

COUNT_FRAMES = """async (widget, seconds) => {
    const seen = new Set();
    const counter = widget.querySelector(".dmc-iteration");
    const watcher = new MutationObserver(() => seen.add(counter.textContent));
    watcher.observe(counter, { childList: true });
    await new Promise((done) => setTimeout(done, 1000 * seconds));
    watcher.disconnect();
    return seen.size / seconds;
}"""

# Timed inside the page, so that the driver's own round trips do not count.
TIME_CLICK = """async (button, watched) => {
    const read = () => button.closest(".dmc-widget").querySelector(watched).textContent;
    const [before, began] = [read(), performance.now()];
    button.click();
    do await new Promise(requestAnimationFrame); while (read() === before);
    return performance.now() - began;
}"""
ANSWERS = {
    "Start": ".dmc-iteration",
    "Pause": ".dmc-start",
    "Step": ".dmc-iteration",
    "Strand a chain": ".dmc-iteration",
    "Reset": ".dmc-iteration",
}


def measure(viewer):
    row, times = {}, {name: [] for name in ANSWERS}
    viewer.button("Start").click()
    for speed in 40, 5000:
        viewer.set_speed(speed)
        row[f"frames a second at speed {speed:,}"] = f"{viewer.widget.evaluate(COUNT_FRAMES, SECONDS):.0f}"
        viewer.migration.uncheck()  # So that the fast run has many draws to diagnose.
    viewer.pause()
    for _ in range(REPEATS):
        for name, watched in ANSWERS.items():
            viewer.page.wait_for_timeout(400 if name == "Pause" else 150)
            times[name].append(viewer.button(name).evaluate(TIME_CLICK, watched))
    return row | {f"{name}, median / worst ms": f"{np.median(ms):.0f} / {max(ms):.0f}" for name, ms in times.items()}


def main():
    columns = {}
    with Harness() as harness:
        for front_end in FRONT_ENDS:
            columns[front_end] = measure(ViewerPage(harness.open(SIX_PARAMETERS, front_end, height=1200)))
            harness.close_pages()
    print(pd.DataFrame(columns).to_string())


if __name__ == "__main__":
    main()
