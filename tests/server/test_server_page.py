import pytest
from playwright.sync_api import expect

from support import browser
from support.serving import Model, serving

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"


def test_two_models_are_compared_by_keyboard_and_text_stays_text():
    models = {
        "old": Model(change=lambda text: text.replace("dog", "Hund")),
        "new": Model(change=lambda text: text.replace("dog", "Köter")),
        "arabic": Model("en", "ar", lambda _: "كلب يجري في الحديقة."),
    }
    with serving(models, key="open") as server, browser.opened(server.url) as page:
        expect(page.get_by_label("Text in English")).to_be_focused()
        page.keyboard.insert_text(f"A dog {MARKUP} {'x' * 200}")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".error").first).to_contain_text("API key")

        page.keyboard.press("Shift+Tab")
        page.keyboard.type("open")
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text(["Hund", "Köter"])
        expect(page.locator(".translation")).to_contain_text([MARKUP, MARKUP])
        assert page.locator("img").count() == 0

        def tops():
            return {section.bounding_box()["y"] for section in page.locator("section").all()}

        assert len(tops()) == 1
        page.set_viewport_size({"width": 320, "height": 700})
        assert len(tops()) == 2
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

        page.get_by_label("Compare with").select_option("arabic")
        page.get_by_role("button", name="Translate").click()
        expect(page.locator(".translation[lang=ar]")).to_have_css("direction", "rtl")
        expect(page.locator("mark")).to_have_count(0)
