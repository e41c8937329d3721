"""Drives a TraceViewer, for its tests, its benchmark and its screenshot."""

from playwright.sync_api import expect

SIX_PARAMETERS = """
design = dmc.Design({"S": ["left", "right"]}, ["left", "right"])
model = dmc.LBA(design, vary={"sd_v": "M"})
viewer = dmc.TraceViewer(model, model.simulate(model.defaults, n=250, seed=1), seed=1)
viewer
"""


class ViewerPage:
    def __init__(self, page):
        self.page, self.widget = page, page.locator(".dmc-widget", has_text="Trace viewer")
        self.counter, self.verdict = self.widget.locator(".dmc-iteration"), self.widget.locator(".dmc-verdict")
        self.migration = self.widget.get_by_role("checkbox", name="Migration")
        expect(self.counter).to_contain_text("Iteration")

    @property
    def iteration(self):
        return int(self.counter.inner_text().split()[1].replace(",", ""))

    def button(self, name):
        return self.widget.get_by_role("button", name=name, exact=True)

    def set_speed(self, speed):
        self.widget.get_by_label("Speed", exact=True).select_option(f"{speed:,} a second")

    def wait_for(self, words):
        expect(self.verdict).to_contain_text(words)

    def pause(self):
        self.button("Pause").click()
        expect(self.button("Start")).to_be_visible()

    def converge(self):
        """From a running viewer with migration on, do as the verdict says."""
        self.wait_for("Switch it off")
        self.migration.uncheck()
        self.set_speed(5000)
        self.wait_for("✓ Converged")
        self.pause()
