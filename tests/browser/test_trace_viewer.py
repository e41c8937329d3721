import pandas as pd
from playwright.sync_api import expect

from tests.browser.trace_viewer_page import SIX_PARAMETERS, ViewerPage

COLOURED_PIXELS = """canvases => canvases.map(canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && red - data[i + 2] > 100).length;
})"""


def test_a_student_can_step_strand_rescue_and_converge(open_app, front_end):
    page = open_app(SIX_PARAMETERS, front_end)
    viewer = ViewerPage(page)
    opening = viewer.iteration
    drawn = viewer.widget.locator("canvas").evaluate_all(COLOURED_PIXELS)
    assert len(drawn) == 8
    assert min(drawn) > 0
    expect(viewer.widget).to_contain_text("true value")

    viewer.button("Step").press("Enter")
    expect(viewer.counter).to_have_text(f"Iteration {opening + 1}")
    viewer.widget.get_by_label("follow chain").select_option("5")
    expect(viewer.widget.locator(".dmc-move")).to_contain_text("chain 5")

    viewer.set_speed(200)
    viewer.button("Start").click()
    viewer.wait_for("Switch it off")
    viewer.migration.uncheck()
    viewer.wait_for("Not converged yet")
    viewer.set_speed(10)
    viewer.button("Strand a chain").click()
    viewer.wait_for("Chain 5 is stuck")
    viewer.migration.check()
    viewer.set_speed(200)
    viewer.converge()

    with page.expect_download() as download:
        viewer.button("Save numbers").click()
    assert pd.read_csv(download.value.path(), index_col="parameter").loc["t0", "true"] == 0.2
    viewer.button("Show the Python").click()
    expect(viewer.widget.locator(".dmc-code")).to_contain_text("sampler.strand(5)")

    viewer.button("Reset").click()
    viewer.wait_for("Not converged")
    expect(viewer.widget.locator(".dmc-met")).to_have_count(0)
    assert not page.errors
    assert not page.outside_requests


def test_a_view_made_later_catches_up_and_labels_stay_text(open_app):
    code = """
design = dmc.Design({"S": ["l", "r"], "F": ["<b>x</b>", "$y$"]}, ["l", "r"])
model = dmc.LBA(design, vary={"B": "F"})
viewer = dmc.TraceViewer(model, model.simulate(model.defaults, n=50, seed=1), seed=1)
viewer.step(150 - viewer.sampler.iteration)
viewer
"""
    viewer = ViewerPage(open_app(code, width=768))
    expect(viewer.counter).to_have_text("Iteration 150")
    expect(viewer.widget.locator(".dmc-panels")).to_contain_text("B.<b>x</b>")
    assert viewer.widget.evaluate("widget => widget.scrollWidth <= widget.clientWidth")
