"""The time from pressing RecoveryRunner's Run to the first result on the screen, and from Stop to its answer."""

import pandas as pd

from tests.browser.harness import FRONT_ENDS, Harness

REPEATS = 5

# Timed inside the page, so that the driver's own round trips do not count.
TIME_CLICK = """async (button, [watched, wanted]) => {
    const read = () => button.closest(".dmc-widget").querySelector(watched).textContent;
    const began = performance.now();
    button.click();
    do await new Promise(requestAnimationFrame); while (!read().includes(wanted));
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def measure(page):
    page.get_by_text("A first look").wait_for(timeout=60_000)
    run, stop = (page.get_by_role("button", name=name, exact=True) for name in ("Run", "Stop"))
    times = []
    for trials in range(101, 101 + REPEATS):  # A new setting, so that each press starts a new study.
        page.get_by_label("Trials per cell").fill(str(trials))
        page.get_by_label("Trials per cell").press("Tab")
        page.get_by_text("for earlier settings").wait_for()
        first = run.evaluate(TIME_CLICK, [".dmc-studies", f"{trials} trials per cell"])
        times.append({"first result": first, "Stop": stop.evaluate(TIME_CLICK, [".dmc-stack", "Stopped"])})
    return pd.DataFrame(times).agg(["median", "max"]).unstack()


def main():
    columns = {}
    with Harness() as harness:
        for front_end in FRONT_ENDS:
            columns[front_end] = measure(harness.open("dmc.RecoveryRunner('1.5')", front_end))
            harness.close_pages()
    print("Example 1.5, in ms")
    print(pd.DataFrame(columns).round().to_string())


if __name__ == "__main__":
    main()
