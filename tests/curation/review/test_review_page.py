"""The review's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from curation.decisions.overrides import read_decisions
from tests.browser import LAPTOP, PHONE, chromium  # noqa: F401
from tests.curation.review.conftest import MARKUP
from tests.helpers import HERE, write

expect.set_options(timeout=60_000)


@pytest.fixture
def visit(chromium):  # noqa: F811
    """Any script's error, dialog or request to another server fails the test."""
    context, problems = chromium.new_context(), []

    def open_tab(review, place="", viewport=LAPTOP):
        page = context.new_page()
        page.set_viewport_size(viewport)
        page.on("request", lambda sent: sent.url.startswith(review.url) or problems.append(sent.url))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.goto(review.url + place)
        page.wait_for_selector(".item, #empty h2")
        return page

    yield open_tab
    context.close()
    assert not problems


def press(page, *keys, then):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#message")).to_contain_text(then)


def decided():
    return [(each.id, each.action, each.to) for each in read_decisions(HERE)]


def test_two_keys_correct_a_label_and_two_tabs_undo_only_their_own(review, visit):
    (wrong, _), first = review.cards("audit"), review.cards("photos", text="寿司")
    audit, photos = visit(review, "#audit"), visit(review, "#photos?text=寿司")
    press(audit, "m", "1", then="Saved: move the photo to Greek Salad")
    expect(audit.locator(".item").first).to_contain_text("Pending: Move to Greek Salad")
    press(photos, "Shift+ArrowRight", "d", then="Saved: drop 2 photos")
    drops = [(card["ref"], "drop", "") for card in first]
    assert decided() == [(wrong["ref"], "move", wrong["proposed_id"]), *drops]
    audit.reload()
    audit.wait_for_selector(".item")
    press(audit, "u", then="Undone")
    assert decided() == drops
    press(audit, "a", then="Saved: accept")
    assert decided()[-1] == (wrong["ref"], "move", wrong["proposed_id"])


def test_dishes_are_renamed_and_merged_on_a_phone(review, visit):
    page, (soup,) = visit(review, "#dishes?text=cafe", PHONE), review.cards("short")
    page.locator(".title", has_text="Greek Salad").click()
    page.get_by_role("button", name="Rename").click()
    page.locator("#picker input").fill("=Salat, «grün»")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".tag.pending")).to_contain_text("=Salat, «grün»")
    assert decided() == [(soup["ref"], "rename", "=Salat, «grün»")]
    page.locator(".title", has_text="Dip").click()
    page.get_by_role("button", name="Merge").click()
    page.locator("#picker li", has_text="Soup").click()
    expect(page.get_by_text("Pending: Merge into Soup")).to_be_visible()
    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
    expect(page.locator(".tag.pending")).to_have_count(0)
    assert not decided()


def test_every_screen_fits_both_widths_and_shows_text_as_text(review, visit):
    page = visit(review, "#restaurants")
    expect(page.locator(".title", has_text=MARKUP)).to_be_visible()
    for link in page.locator("#lists a").all():
        link.click()
        expect(page.locator("h1")).to_contain_text(link.evaluate("(link) => link.firstChild.data"))
        expect(page.locator(".item").first).to_be_visible()
        for viewport in PHONE, LAPTOP:
            page.set_viewport_size(viewport)
            assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_menus_page_or_pdf_follows_the_cursor_and_stays_in_sight(review, visit, viewport):
    page = visit(review, "#dishes?text=Shawarma", viewport)
    page.keyboard.press("Enter")
    sheet, cursor = page.locator(".sheet"), page.locator(".menu .current .title")
    for current in sheet.locator(".current"), cursor:
        expect(current).to_have_text("Chicken Shawarma")
        expect(current).to_be_in_viewport()
    expect(sheet.locator(".read")).to_have_count(6)
    expect(sheet).to_contain_text("1 < 2 <b>")
    expect(sheet).not_to_contain_text("alert")
    expect(sheet.locator("img + p")).to_have_text("Lamb Kebab")
    sheet.get_by_text("Baklava").click()
    expect(cursor).to_have_text("Baklava")

    cards = review.get("restaurant", restaurant=review.cards("menus", text="Olive")[0]["restaurant_id"])
    printed = next(at for at, card in enumerate(cards.json()["cards"]) if card["document"].endswith(".pdf"))
    page.locator(".menu .item").nth(printed).click()
    page.wait_for_function("() => document.querySelector('.print')?.naturalHeight > 1000")
    expect(sheet).to_be_in_viewport(ratio=0.5)
    sheet.locator(".print").first.click()
    assert sheet.evaluate("(sheet) => sheet.scrollLeft") > 0
    for key in "Escape", "v", "Enter":
        page.keyboard.press(key)
    expect(sheet.locator(".zoomed")).to_have_count(0)


def test_the_cursor_is_where_it_was_after_a_look_at_a_dish(review, visit):
    page = visit(review, "#dishes?text=cafe")
    page.locator(".title", has_text="Soup").dblclick()
    expect(page.locator("h1")).to_contain_text("Photos: Soup")
    page.go_back()
    expect(page.locator(".dish-card.current .title")).to_have_text("Soup")


def test_an_opened_copy_shows_its_original_and_whether_a_decision_was_saved(review, visit):
    page = visit(review, "#copies", PHONE)
    page.keyboard.press("Enter")
    expect(page.locator("#viewer img")).to_have_count(2)
    write(HERE.overrides, "id,action\na,dorp\n")
    page.keyboard.press("k")
    expect(page.locator("#viewer").get_by_text("Not saved")).to_be_in_viewport()


def test_an_empty_workspace_says_what_to_do(start_review, visit):
    page = visit(start_review(), viewport=PHONE)
    expect(page.locator("#empty")).to_contain_text("Nothing is built yet")
    expect(page.locator("#lists")).not_to_contain_text("Audit")
    page.get_by_role("button", name="Build").click()
    expect(page.locator("#message")).to_contain_text("curate init")
