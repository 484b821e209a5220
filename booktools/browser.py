"""A Chromium that can reach one local folder and nothing else."""

import functools
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Literal

from playwright.sync_api import Browser, ConsoleMessage, Page, Route, sync_playwright


def chromium() -> str | None:
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        """Keep requests out of the terminal."""


class Reader:
    """Opens pages of the site. ``faults`` collects errors and requests to other hosts."""

    def __init__(self, browser: Browser, address: str) -> None:
        self.browser, self.address = browser, address
        self.faults: list[str] = []

    @contextmanager
    def open(
        self, path: str, width: int = 1280, theme: Literal["light", "dark"] = "light"
    ) -> Iterator[Page]:
        def refuse(route: Route) -> None:
            self.faults.append(f"asked for {route.request.url}")
            route.abort()

        def complain(message: ConsoleMessage) -> None:
            if message.type == "error":
                self.faults.append(f"{message.text} at {message.location['url']}")

        self.faults = []
        size: Any = {"width": width, "height": 900}
        with self.browser.new_context(viewport=size, color_scheme=theme) as context:
            context.set_default_timeout(120_000)
            context.route(lambda url: not url.startswith(self.address), refuse)
            page = context.new_page()
            page.on("pageerror", lambda error: self.faults.append(str(error)))
            page.on("console", complain)
            page.goto(self.address + path)
            page.evaluate("window.MathJax?.startup?.promise")
            yield page


@contextmanager
def reading(folder: Path) -> Iterator[Reader]:
    handler = functools.partial(QuietHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        no_network = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium(), args=[no_network])
        try:
            yield Reader(browser, f"http://127.0.0.1:{server.server_port}/")
        finally:
            browser.close()
            server.shutdown()


def unfold(page: Page) -> None:
    """Open every proof and solution."""
    page.evaluate("""() => {
        document.querySelectorAll('details.sd-dropdown').forEach(d => d.open = true);
        for (const d of document.querySelectorAll('.toggle-hidden'))
            d.classList.remove('toggle-hidden');
    }""")


def broken_mathematics(page: Page) -> list[str]:
    """Formulas that MathJax left raw, refused, or drew in red for an unknown macro."""
    return list(
        page.evaluate("""() => [
        ...[...document.querySelectorAll('.math')].filter(m => !m.querySelector('mjx-container')),
        ...document.querySelectorAll('[data-mjx-error], mjx-container [fill="red"]'),
    ].map(m => m.closest('.math').textContent)""")
    )
