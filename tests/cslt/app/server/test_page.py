import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from cslt.audio.reading import read_samples

MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=60_000)


@pytest.fixture
def clip(root):
    return root / "examples/question.wav"


def test_a_spoken_turn_is_asked_about_and_the_answer_changes_its_translation(
    server, open_page, clip, save_audio, tmp_path
):
    samples = np.hstack([np.zeros(12_000), read_samples(clip)])
    microphone = f"--use-file-for-fake-audio-capture={save_audio(tmp_path / 'a.wav', samples)}%noloop"
    page = open_page("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", microphone)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(server)
    page.get_by_text("Settings").click()
    page.locator("#glossary").fill("tourniquet")

    page.locator("#record").focus()
    page.keyboard.down("Space")
    expect(page.locator("#status")).to_have_text("Listening…")
    page.wait_for_timeout(len(samples) / 16 + 700)
    page.keyboard.up("Space")

    choice = page.locator("#choices").get_by_role("button", name="tourniquet").first
    expect(choice).to_be_visible()
    assert "tourniquet" not in page.locator("#translation").inner_text().lower()
    choice.press("Enter")
    expect(page.locator("#translation")).to_contain_text("tourniquet", ignore_case=True)
    expect(page.locator("#question")).to_be_hidden()
    assert all(address.startswith(server) for address in addresses)


def test_on_a_phone_words_correspond_and_markup_stays_text(server, open_page, clip):
    page = open_page(viewport={"width": 360, "height": 700})
    page.goto(server)
    page.locator("#file").set_input_files(clip)
    page.locator("#heard .word", has_text="wound").hover()
    expect(page.locator("#translation .linked", has_text="Wunde")).to_be_visible()

    page.locator("#heard .flagged").first.click()
    page.locator("#typed").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#heard")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360


def test_arabic_runs_from_right_to_left(server, open_page, clip):
    """No Arabic translator is at hand, so the German one's answer is given Arabic words on its way."""
    record = httpx.post(f"{server}/v1/translate", files={"file": clip.read_bytes()}, timeout=60, trust_env=False).json()
    words = [{"word": word, "flagged": False, "sources": [0]} for word in ("هل", "لديك", "عاصبة")]
    page = open_page()
    page.route("**/v1/translate", lambda route: route.fulfill(json=record | {"to": "ar", "target_words": words}))
    page.goto(server)
    page.locator("#file").set_input_files(clip)
    first, second, third = (page.locator("#translation .word").nth(index).bounding_box()["x"] for index in range(3))
    assert first > second > third


def test_the_second_tab_shows_mishearings(server, open_page):
    page = open_page()
    page.goto(server)
    page.locator("#talk-tab").press("ArrowRight")
    page.locator("#sentence").press("Enter")
    expect(page.locator("#guesses mark", has_text="world").first).to_be_visible()
