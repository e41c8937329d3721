"""Makes docs/images/trace-viewer.png. Run it as `python -m tests.browser.screenshots`."""

from tests.browser.harness import ROOT, Harness
from tests.browser.trace_viewer_page import SIX_PARAMETERS, ViewerPage

STRAND_AND_RESCUE = """
viewer.step(170)
viewer.migration = False
viewer.step(100)
viewer.strand()
viewer.step(150)
viewer.migration = True
viewer.step(100)
viewer.migration = False
viewer.step(160)
# End on a move that is long enough to read.
while not ((move := viewer.sampler.last_proposal()).accepted and abs(move.position - move.chains[0])[0] > 0.2):
    viewer.step()
viewer.speed = 200
"""


def main():
    with Harness() as harness:
        viewer = ViewerPage(harness.open([SIX_PARAMETERS, STRAND_AND_RESCUE]))
        viewer.wait_for("The highest R-hat")
        viewer.widget.screenshot(path=ROOT / "docs/images/trace-viewer.png")
        harness.close_pages()


if __name__ == "__main__":
    main()
