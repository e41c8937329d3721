from pathlib import Path

from playwright.sync_api import expect

FIT = """
model = dmc.DDM(dmc.Design({"S": ["a", "b"]}, ["a", "b"]))
dmc.PriorPosterior(dmc.fit(model, model.simulate(model.defaults, 100, 1), seed=1, progress=False))
"""


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def test_prior_posterior_by_clicks(open_app, front_end):
    page = open_app(FIT, front_end)
    widget, status = page.locator(".dmc-widget"), page.locator(".dmc-overlay-status")
    preset = widget.get_by_role("combobox").first
    expect(widget).to_contain_text("What the prior predicts")
    expect(preset).to_have_value("As opened")

    widget.get_by_role("button", name="Keep this prior").click()
    widget.get_by_role("button", name="v", exact=True).click()
    expect(widget).to_contain_text("v ~ Normal(1, 3)")
    widget.get_by_role("slider").first.press("ArrowRight")
    expect(widget).to_contain_text("v ~ Normal(1.1, 3)")
    enter(widget.get_by_label("upper"), "0.7")
    expect(widget).to_contain_text("v is pressed against its prior's bound at 0.7")
    expect(widget.locator(".dmc-legend").first).to_contain_text("last posterior")
    expect(widget.locator(".dmc-table")).to_contain_text("1. As opened")

    widget.get_by_label("Family").select_option("Student t")
    expect(widget).to_contain_text("v ~ StudentT(")
    preset.select_option("Tran et al.: all studies")
    expect(widget.get_by_role("button", name="Ter", exact=True)).to_be_visible()
    widget.get_by_role("slider").last.press("ArrowRight")
    expect(status).to_have_text("500 trials. Converged.")
    expect(preset).to_have_value("Tran et al.: all studies")

    with page.expect_download() as download:
        widget.get_by_role("button", name="Save numbers").click()
    assert "Gamma(11.69, 8.48)" in Path(download.value.path()).read_text("utf-8-sig")
    assert not page.errors
    assert not page.outside_requests


def test_literature_priors_by_clicks(real_data, open_app, front_end):
    real_data("tran2021")
    page = open_app("dmc.LiteraturePriors()", front_end, theme="dark", width=768)
    widget = page.locator(".dmc-widget")
    expect(widget).to_contain_text("0.85 Normal(1.76, 1.51)")
    widget.get_by_role("button", name="Ter", exact=True).click()
    expect(widget).to_contain_text("857 published estimates")
    enter(widget.get_by_role("textbox"), "440")
    expect(widget).to_contain_text("must be in seconds")
    enter(widget.get_by_role("textbox"), "0.44")
    expect(widget).to_contain_text("Your Ter, 0.44, is above")
    widget.get_by_role("option", name="Lexical Decision Task").click()
    expect(widget).to_contain_text("of the 152 published estimates")
    widget.get_by_role("combobox").first.select_option("Non-clinical")
    expect(widget).to_contain_text("of the 718 published estimates")
    assert not page.errors
    assert not page.outside_requests
