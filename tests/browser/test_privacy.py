import re

import pytest
from playwright.sync_api import expect


@pytest.mark.slow
def test_an_idle_page_warns_and_then_leaves_even_with_unsaved_input(enter):
    page = enter("clinician")
    page.clock.install()
    page.goto("/clinic/simulated/patients/new")
    with page.expect_response("**/time-left"):
        page.get_by_label("Name").first.press_sequentially("Half typed")
        page.clock.fast_forward("00:31")
    page.wait_for_load_state("networkidle")
    # The server's clock has not moved, so it is kept out of this.
    page.route("**/time-left", lambda route: route.abort())
    page.clock.fast_forward("14:15")
    expect(page.get_by_text("signed out within a minute")).to_be_visible()
    page.context.clear_cookies()
    page.clock.fast_forward("01:00")
    expect(page).to_have_url(re.compile(r"/\?idle=1&next=.*new"))


def test_pages_with_libraries_call_no_other_site_and_break_no_policy(enter, url):
    page, faults = enter("clinician"), []
    page.on(
        "request",
        lambda sent: sent.url.startswith((url, "data:", "blob:")) or faults.append(sent.url),
    )
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.goto("/api/docs")
    expect(page.get_by_text("/api/v1/token").first).to_be_visible()
    first = page.request.get("/api/v1/patients").json()[0]
    page.goto(f"/clinic/{first['clinic']['slug']}/patients/{first['id']}/")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    assert faults == []
