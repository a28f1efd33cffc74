"""The playground and the documented browser example, in real Chromium."""

import http.server
import re
import shutil
import threading
from functools import partial
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

# Chromium's own recogniser needs a microphone and its vendor's service.
FAKE_SPEECH = """
window.SpeechRecognition = class {
  start() { window.recognition = this; }
  stop() { this.onend(); }
  hear(isFinal, ...texts) {
    const result = texts.map((transcript) => ({ transcript, confidence: 0.8 }));
    this.onresult({ resultIndex: 0, results: [Object.assign(result, { isFinal })] });
  }
};
"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A page that must raise no script error."""
    with browser.new_context(locale="en-US", viewport={"width": 360, "height": 700}) as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", errors.append)
        yield page
        assert not errors


def test_examples_with_the_default_model_in_both_languages(page, serve, parser):
    server = serve(parser.pipeline)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(server.page)
    expect(page.locator("#action-name")).to_have_text("confirm route")
    expect(page.locator("#slots .value")).to_contain_text(["여기", "잠실", "한남대교"])
    expect(page.locator("#before li").first).to_contain_text("한남 대고")
    expect(page.locator("#after li.chosen")).to_have_count(1)
    expect(page.locator("#phonemes span").first).to_have_text("yeo g i s eo")
    expect(page.locator("#stages")).to_contain_text("spot")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_text("한국어").click()
    expect(page.locator("#action-name")).to_have_text("경로 확인")
    page.get_by_text("후보 고르기").click()
    expect(page.locator("#slots .value")).to_have_text(["스타벅스 역삼점"])
    assert all(url.startswith(server.page) for url in requested)


def test_typing_gives_partials_and_what_is_typed_stays_text(page, server):
    text = "🚗 <img src=x onerror=alert(1)> to Seoul? </p>"
    page.goto(server.page)
    expect(page.locator("#status")).to_have_text("Connected")
    page.locator("#text").fill(text)
    expect(page.locator("#phase")).to_have_text("listening")
    page.keyboard.press("Enter")
    expect(page.locator("#phase")).to_have_text("final")
    expect(page.locator("#sentence")).to_have_text(text)
    expect(page.locator("mark")).to_have_text("Seoul")
    expect(page.locator("#slots")).to_contain_text("ask again")
    expect(page.locator("main img")).to_have_count(0)


def test_speech_is_forwarded(page, server):
    page.add_init_script(FAKE_SPEECH)
    page.goto(server.page)
    expect(page.locator("#status")).to_have_text("Connected")
    page.locator("#microphone").click()
    page.evaluate("recognition.hear(false, 'to Bus')")
    expect(page.locator("mark")).to_have_text("Bus")
    page.evaluate("recognition.hear(true, 'to Busan', 'two Busan')")
    expect(page.locator("#after .text")).to_have_text(["to Busan", "two Busan"])
    expect(page.locator("#phase")).to_have_text("final")


def test_the_page_asks_for_a_token_and_comes_back_after_a_restart(page, serve, monkeypatch):
    monkeypatch.setenv("MALGIL_TOKEN", "s3cret")
    server = serve()
    page.goto(server.page)
    page.locator("#token").fill("s3cret")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Connected")
    server.stop()
    expect(page.locator("#status")).to_have_text("Connecting")
    serve(port=server.port)
    expect(page.locator("#status")).to_have_text("Connected")


def test_the_documented_example_works_from_a_listed_origin(page, serve, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "protocol.md").read_text(encoding="utf-8")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        origin = f"http://127.0.0.1:{site.server_port}"
        server = serve(origin=(origin,))
        example = re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1]
        (tmp_path / "index.html").write_text(example.replace("8765", str(server.port)), "utf-8")
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        try:
            page.goto(origin)
            page.locator("input").fill("to Seoul")
            page.keyboard.press("Enter")
            expect(page.locator("output")).to_have_text("search_route destination=Seoul")
        finally:
            site.shutdown()
