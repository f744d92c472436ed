import pytest
from playwright.sync_api import expect

from tests.browser import LAPTOP, PHONE
from tests.recognition.served import plain, serving

WAIT = {"timeout": 60_000}


def upload(name, kind, content):
    return {"name": name, "mimeType": kind, "buffer": content}


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_both_pages_work_with_a_token_and_load_nothing_from_elsewhere(chromium, parts, viewport):
    with serving(parts, "right") as client, chromium.new_context(viewport=viewport) as context:
        page, home, problems = context.new_page(), str(client.base_url), []
        page.on("request", lambda sent: home in sent.url or problems.append(sent.url))
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))

        def answers(text):
            page.click("#send")
            expect(page.locator("#result")).to_contain_text(text, **WAIT)
            assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]

        page.goto(home)
        page.fill("#token", "wrong")
        answers("photo of the plate first")
        page.set_input_files("#photo", upload("lunch.png", "image/png", plain("blue")))
        answers("The token is wrong")
        page.fill("#token", "right")
        page.click("#place summary")
        page.fill("#restaurant", "harb")
        answers("<b>寿司</b>")
        assert page.inner_text("#result h2") == "Blue cheese"
        page.set_input_files("#menu", upload("menu.txt", "text/plain", b"Blue tea\n" + b"Long" * 60))
        answers("Blue tea")
        page.click("#no-menu")
        page.click("#typing summary")
        page.fill("#typed", "---")
        answers("names no dishes")

        page.click("text=The API")
        expect(page.locator("body")).to_contain_text("POST /predict", **WAIT)
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        assert not problems


@pytest.mark.parametrize(
    ("score", "not_on_menu", "heading"),
    [(0.9, 0.05, "Pho"), (0.3, 0.1, "Perhaps Pho"), (0.13, 0.49, "Perhaps Pho, or not on the menu")],
)
def test_the_heading_is_no_surer_than_the_scores(chromium, client, score, not_on_menu, heading):
    ranking = [{"dish": "Pho", "score": score}]
    answer = {"answer": "dish", "scope": "menu", "ranking": ranking, "not_on_menu": not_on_menu}
    with chromium.new_context(viewport=PHONE) as context:
        page = context.new_page()
        page.route("**/predict", lambda route: route.fulfill(json=answer))
        page.goto(str(client.base_url))
        page.set_input_files("#photo", upload("lunch.png", "image/png", plain("blue")))
        page.click("#send")
        expect(page.locator("#result h2")).to_have_text(heading, **WAIT)
