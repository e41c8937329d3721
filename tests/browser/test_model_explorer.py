import re

import matplotlib.image
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from playwright.sync_api import expect

from dmc_widgets.figures import palette
from tests.browser.test_frame import saved

CHOICES = """
design = dmc.Design({"S": ["left", "<b>$x$"], "F": ["easy", "hard"]}, ["left", "<b>$x$"])
dmc.ModelExplorer(dmc.DDM(design, vary={"v": "F"}, include="sz"), {"t0": 0.23456}, seed=1)
"""
STOPPING = 'dmc.ModelExplorer(dmc.StopSignal(dmc.Design({"S": ["a", "b"]}, ["a", "b"]), include="tf"))'


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_in(page, name, value):
    box = page.get_by_role("textbox", name=name, exact=True)
    box.fill(value)
    box.press("Enter")


def pixels(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def wait_for_change(page, canvas, before):
    page.wait_for_function("([canvas, before]) => canvas.toDataURL() !== before", arg=[canvas.element_handle(), before])


def test_choices_are_explored_by_clicks_and_keys(open_app, front_end):
    page = open_app(CHOICES, front_end, height=1400)
    message, code, table = (page.locator(f".dmc-{name}").first for name in ("message", "code", "table"))
    densities = page.get_by_role("img", name="Defective densities")
    expect(table).to_contain_text("<b>$x$, easy")
    expect(message).to_have_text("")
    click(page, "Show the Python")
    expect(code).to_contain_text("'t0': 0.23456,")

    before = pixels(densities)
    slider = page.get_by_role("slider", name="a: distance between the bounds")
    slider.press("ArrowRight")
    expect(code).to_contain_text("'a': 1.41,")
    assert pixels(densities) != before
    track = slider.bounding_box()
    slider.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"], track["y"] + 5, steps=5)
    expect(code).to_contain_text("'a': 3.5,")  # While the button is still down.
    page.mouse.up()

    type_in(page, "sz", "0,9")
    type_in(page, "z", "0.2")
    expect(message).to_contain_text("Start points must lie between the bounds")
    page.get_by_role("button", name="Reset").press("Enter")
    expect(message).to_have_text("")
    expect(slider).to_have_value("1.4")

    page.get_by_role("slider", name="v.hard").press("ArrowLeft")
    expect(page.locator(".dmc-focus")).to_contain_text("left, hard")
    page.get_by_role("combobox", name="Show").press("ArrowUp")
    expect(page.locator(".dmc-focus")).to_contain_text("left, easy")
    page.locator(".dmc-explorer-factor").first.get_by_role("checkbox").uncheck()
    expect(table.locator("tr")).to_have_count(3)
    page.get_by_role("checkbox", name="by response").check()
    expect(table).to_contain_text("chose <b>$x$")
    page.get_by_role("checkbox", name="by response").uncheck()

    click(page, "Slow errors")
    expect(message).to_contain_text("include=['sv']")
    click(page, "Fast errors")
    expect(table).to_contain_text("pinned")
    expect(page.get_by_role("textbox", name="sz")).to_have_value("0.80")

    click(page, "Simulate data")
    expect(page.locator(".dmc-likelihood")).to_contain_text("for 1,000 trials")
    type_in(page, "a", "3")
    click(page, "Fit")
    expect(message).to_contain_text("Converged")
    fitted = pd.read_csv(saved(page, "Save numbers")).query("source == 'model'").iloc[0]
    assert abs(fitted["a"] - 1.6) < 0.15
    assert fitted["a"] != round(fitted["a"], 4)  # The browser has not rounded it.
    expect(page.get_by_role("textbox", name="a", exact=True)).to_have_value(f"{fitted['a']:.3f}")
    picture = matplotlib.image.imread(saved(page, "Save figure"), format="png")[..., :3]
    for colour in palette.CORRECT, palette.ERROR:
        assert np.isclose(picture, to_rgb(colour), atol=0.03).all(axis=-1).sum() > 500

    click(page, "Challenge")
    expect(page.get_by_role("button", name="Fit", exact=True)).to_be_hidden()
    click(page, "Score my guess")
    expect(message).to_contain_text("You score 0 out of 100")
    click(page, "End challenge")
    expect(page.locator(".dmc-likelihood")).to_contain_text("for 1,000 trials")
    assert not page.errors
    assert not page.outside_requests


def test_stopping_is_explored_in_a_narrow_dark_window(open_app, front_end):
    page = open_app(STOPPING, front_end, theme="dark", width=768, height=1800)
    staircase, table = page.get_by_role("img", name="The staircase"), page.locator(".dmc-table")
    expect(table).to_contain_text("true mean SSRT")
    wait_for_change(page, staircase, pixels(staircase))  # It runs by itself.
    click(page, "Pause")
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    click(page, "Go trials")
    expect(staircase).to_be_hidden()
    expect(page.get_by_role("img", name="Quantile-probability plot")).to_be_visible()
    click(page, "Trigger failures")
    expect(page.get_by_role("img", name="Inhibition function")).to_be_visible()
    expect(table).to_contain_text(re.compile(r"0\.250 pinned 0\.250\s*0\.(28|29|30)\d pinned 0\.24\d"))
    assert page.locator(".dmc-widget").evaluate("widget => widget.scrollWidth <= widget.clientWidth")
    assert not page.errors
