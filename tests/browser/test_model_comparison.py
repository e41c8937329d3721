import re
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

CELLS = [
    "from tests.results.examples import *",
    "dmc.ModelComparison({'<b>$simple$</b>': simple_fit(), '=1+1': full_fit(), 'short': unconverged_fit()})",
    "dmc.figures.posteriors(full_fit())",
]


def test_the_comparison_works_by_clicks(open_app, front_end):
    page = open_app(CELLS, front_end, width=768)
    picture, rows = page.locator(".dmc-picture"), page.locator(".dmc-misfits tbody tr")
    expect(page.locator(".dmc-criteria")).to_contain_text("<b>$simple$</b>")
    expect(picture).to_contain_text("Not converged: short")
    expect(rows).to_have_count(8)

    page.get_by_role("checkbox", name="S", exact=True).click()
    expect(rows).to_have_count(4)
    page.get_by_role("button", name="Show the Python").click()
    expect(page.locator(".dmc-code")).to_contain_text("check.misfits(by=['F'])")
    page.get_by_role("checkbox", name="F", exact=True).press("Space")
    expect(rows).to_have_count(2)
    page.get_by_role("checkbox", name="F", exact=True).click()
    expect(rows).to_have_count(4)

    picture.get_by_role("combobox").select_option(label="easy, correct")
    expect(page.locator(".dmc-shown th")).to_have_text(["easy", "correct"])
    curve = picture.locator(".curve .line").last
    expect(curve).to_have_attribute("d", re.compile("L"))
    before = curve.get_attribute("d")
    picture.get_by_role("combobox").select_option(label="hard, error")
    expect(page.locator(".dmc-shown th")).to_have_text(["hard", "error"])
    expect(curve).not_to_have_attribute("d", before)

    with page.expect_download() as download:
        page.get_by_role("button", name="Save numbers").click()
    assert pd.read_csv(Path(download.value.path()))["model"][1] == "'=1+1"
    expect(page.locator(".jp-OutputArea-output img")).to_have_count(1)  # A static figure shows itself, and only once.
    assert not page.errors and not page.outside_requests
