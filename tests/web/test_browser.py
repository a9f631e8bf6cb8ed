"""The page as a person uses it, in Chromium."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from tagtide.ranking.tag_rules import budget_used

from ..review.store import FULL, MARKUP, ODD, RYE
from ..support.waiting import wait_for

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(page, site):
    """Opens a path or video. A script error, policy violation, dialog or outside request fails the test."""
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
    yield lambda where: page.goto(site + (where if where[0] == "/" else f"/video?{urlencode({'id': where})}"))
    assert faults == []


def test_a_review_by_keyboard(page, visit, store):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(f"/channels/{store.channel_id}")
    with page.expect_navigation():
        page.keyboard.press("n")

    page.keyboard.type("ara")  # without waiting for the page between keys
    expect(page.locator("#approved bdi")).to_have_text(["dark rye", "caraway"])
    expect(page.locator("#rejected bdi")).to_have_text(["pumpernickel"])
    page.keyboard.type("z")
    expect(page.locator("#approved bdi")).to_have_text(["dark rye"])

    page.keyboard.type("tRoggen brot, Öl\n")
    expect(page.locator("#approved .chip")).to_have_count(3)
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    expect(page.locator(".notice")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()").split(",")
    assert sorted(copied) == ["Roggen brot", "dark rye", "home baking", "Öl"]
    expect(page.locator("#meter output")).to_have_text(str(budget_used(copied)))

    with page.expect_navigation():
        page.keyboard.type("An")
    expect(page.locator("h1")).to_have_text(f"={MARKUP}")
    assert store.decided() == {
        "dark rye": True,
        "pumpernickel": False,
        "Roggen brot": True,
        "Öl": True,
        "caraway": True,
    }


def test_evidence_is_linked_and_stays_text(page, visit):
    visit(RYE)
    expect(page.locator("q")).to_have_text(f"Dark rye needs {MARKUP} patience.")
    expect(page.locator("q mark")).to_have_text("Dark rye")
    expect(page.get_by_role("link", name="1:15")).to_have_attribute(
        "href", f"https://www.youtube.com/watch?v={RYE}&t=75s"
    )
    expect(page.locator(".suggestion").first).to_contain_text("a top search")
    page.locator("a.similar").click()
    expect(page.locator("h1")).to_have_text(f"={MARKUP}")
    expect(page.locator("main img")).to_have_count(0)


def test_the_meter_counts_typing_as_youtube_does(page, visit):
    visit(RYE)
    for typed, new in [("ab", ["ab"]), (" a  b ,🥖🥖,", ["a b", "🥖🥖"]), ("Home Baking, 語, 語", ["語"])]:
        page.locator("#own").fill(typed)
        expect(page.locator("#meter output")).to_have_text(str(budget_used(["home baking", *new])))


def test_a_tag_past_the_budget_is_refused_and_the_typing_kept(page, visit, store):
    visit(FULL)
    page.locator("#own").fill("sixteen-letters!")
    expect(page.locator("#meter")).to_have_class("over")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".notice.problem")).to_contain_text("501 of 500 characters")
    expect(page.locator("#own")).to_have_value("sixteen-letters!")
    assert store.decided() == {}


def test_never_reaches_the_whole_channel_and_can_be_lifted(page, visit, store):
    visit(RYE)
    page.get_by_role("button", name="Never suggest caraway").click()
    expect(page.locator(".tag")).to_have_text(["dark rye", "pumpernickel", "patience"])
    wait_for(lambda: store.suggested(ODD) == ["=sum"], "the other video to lose the tag")
    visit(f"/channels/{store.channel_id}")
    page.get_by_role("button", name="Allow again: caraway").click()
    wait_for(lambda: "caraway seeds" in store.suggested(ODD), "the tag to return")


def test_bulk_approval_follows_its_preview_and_can_be_undone(page, visit, store):
    store.run("approve", RYE, "patience")
    visit(f"/channels/{store.channel_id}/videos")
    with page.expect_navigation():
        page.keyboard.type("/r\n")
    page.get_by_role("link", name="Approve in bulk").click()
    page.wait_for_load_state()
    page.get_by_label("Confidence of at least").fill("70")
    expect(page.locator("#preview .chip")).to_have_text(["dark rye", "=sum"])
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".notice")).to_contain_text("Approved 2 tags on 2 videos")
    assert store.decided() == {"patience": True, "dark rye": True, "=sum": True}
    page.wait_for_load_state()
    page.keyboard.press("z")
    expect(page.locator(".notice")).to_contain_text("Took back 2 approvals")
    assert store.decided() == {"patience": True}


def test_no_page_scrolls_sideways_on_a_phone(page, visit, store):
    page.set_viewport_size({"width": 360, "height": 700})
    channel = f"/channels/{store.channel_id}"
    for where in ("/", channel, f"{channel}/videos", f"{channel}/approve", RYE, FULL):
        visit(where)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, where


def test_rows_stay_under_the_finger_on_a_phone(page, visit):
    page.set_viewport_size({"width": 360, "height": 500})
    visit(RYE)
    button = page.get_by_role("button", name="Approve pumpernickel")
    button.scroll_into_view_if_needed()
    before = button.bounding_box()["y"]
    button.click()
    assert page.get_by_role("button", name="Take back pumpernickel").bounding_box()["y"] == pytest.approx(
        before, abs=2
    )


def test_it_works_without_scripts(browser, site, store):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}/video?{urlencode({'id': ODD})}")
        page.get_by_role("button", name="Approve =sum").click()
        expect(page.locator("#approved bdi")).to_have_text(["=sum"])
    assert store.decided(ODD) == {"=sum": True}
