from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

PATIENCE = 90_000
OTHER = pytest.mark.slow


def button(page, name):
    return page.locator(".dmc-widget").get_by_role("button", name=name, exact=True)


def type_in(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Tab")


def saved_numbers(page):
    with page.expect_download() as download:
        button(page, "Save numbers").click()
    return pd.read_csv(Path(download.value.path()))


@pytest.mark.parametrize("where", ["voila", pytest.param("lab", marks=OTHER)])
def test_a_design_is_built_and_planned_by_clicks(open_app, where):
    page = open_app("dmc.DesignPlanner(run=False)", where, width=768)
    widget = page.locator(".dmc-widget")
    page.get_by_label("Model", exact=True).select_option("LNR")
    type_in(page, "Levels of factor 1", "<b>$x$</b>, =1+1")
    expect(page.locator(".dmc-planner-predictions")).to_contain_text("<b>$x$</b>")
    button(page, "Add a factor").click()
    page.get_by_label("t0 varies with factor2", exact=True).press("Space")
    expect(page.get_by_label("t0.high", exact=True)).to_be_visible()
    button(page, "Remove factor 2").click()
    type_in(page, "Stimuli", "a, a")
    expect(widget).to_contain_text("none repeated")
    type_in(page, "Stimuli", "a, b")
    expect(widget).not_to_contain_text("none repeated")

    type_in(page, "Expected effect", "0.3")
    expect(page.get_by_label("meanlog.<b>$x$</b>.true", exact=True)).to_have_value("-0.70")
    type_in(page, "Trials per cell", "20, 40")
    type_in(page, "Replications", "3")
    button(page, "Run").click()
    expect(page.locator(".dmc-picture")).to_contain_text("From 6 simulated fits", timeout=PATIENCE)
    expect(page.locator(".dmc-picture canvas")).to_have_count(4)
    type_in(page, "Target power", "0.9")
    expect(page.locator(".dmc-picture")).to_contain_text("For 90% power")
    button(page, "Show the Python").click()
    expect(page.locator(".dmc-code")).to_contain_text("'difficulty': ['<b>$x$</b>', '=1+1']")
    assert saved_numbers(page)["power"].between(0, 1).all()
    assert not page.errors and not page.outside_requests


@pytest.mark.parametrize("where", ["lab", pytest.param("voila", marks=OTHER)])
def test_recovery_studies_are_run_stopped_and_compared_by_clicks(open_app, where):
    page = open_app("dmc.RecoveryRunner('LNR', n=30, replications=2000)", where)
    widget, studies = page.locator(".dmc-widget"), page.locator(".dmc-studies")
    expect(widget).to_contain_text("A first look", timeout=PATIENCE)
    first_look = studies.inner_text()
    button(page, "Run").click()
    expect(studies).not_to_have_text(first_look, use_inner_text=True, timeout=PATIENCE)
    button(page, "Stop").click()
    expect(widget).to_contain_text("Stopped", timeout=PATIENCE)

    studies.locator("canvas:visible").first.click(position={"x": 54, "y": 80})
    expect(page.locator(".dmc-opened")).to_contain_text("Replication")
    expect(page.locator(".dmc-opened canvas")).to_have_count(4, timeout=PATIENCE)

    button(page, "Close").click()
    expect(page.locator(".dmc-opened")).to_be_hidden()
    button(page, "Keep to compare").click()
    type_in(page, "Trials per cell", "60")
    page.get_by_label("Replications", exact=True).fill("4")
    page.get_by_label("True values").select_option(label="vary around these")
    button(page, "Run").click()
    expect(page.locator(".dmc-summaries")).to_contain_text("correlation", timeout=PATIENCE)
    expect(studies.locator("canvas")).to_have_count(8)
    button(page, "Running coverage").click()
    expect(page.locator(".dmc-picture")).to_contain_text("share of intervals")
    assert set(saved_numbers(page)["study"]) == {"latest", "kept"}
    button(page, "Show the Python").click()
    expect(page.locator(".dmc-code")).to_contain_text("n=60")
    assert not page.errors and not page.outside_requests
