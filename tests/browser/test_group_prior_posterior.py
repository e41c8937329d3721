import pytest
from playwright.sync_api import expect

GROUP = """
model = dmc.DDM(dmc.Design({"S": ["a", "b"]}, ["a", "b"]), fixed={"z": 0.5})
data = dmc.simulate_group(model, model.defaults, {"a": 0.2, "v": 0.4, "t0": 0.03}, people=6, n=40, seed=1)
dmc.PriorPosterior(dmc.fit_hierarchical(model, data, seed=1, progress=False))
"""


@pytest.mark.slow
def test_a_groups_priors_by_clicks(open_app, front_end):
    page = open_app(GROUP, front_end)
    widget, status = page.locator(".dmc-widget"), page.locator(".dmc-overlay-status")
    expect(status).to_have_text("6 people. Converged.")
    widget.get_by_role("button", name="v_scale", exact=True).click()
    expect(widget).to_contain_text("v_scale ~ Gamma(")
    widget.get_by_role("slider").first.press("ArrowRight")
    expect(status).to_contain_text("the prior alone")
    widget.get_by_role("button", name="Refit").click()
    expect(status).to_have_text("6 people. Converged.")
    expect(widget.locator(".dmc-table")).to_contain_text("As opened")
    widget.get_by_role("combobox").first.select_option("Subject 2")
    expect(status).to_contain_text("subject 2 is the population")
    assert not page.errors
    assert not page.outside_requests
