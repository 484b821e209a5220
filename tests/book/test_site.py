"""The built site, in a Chromium with no network and no kernel."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe

from booktools import BOOK, ROOT
from booktools.browser import broken_mathematics, chromium, reading, unfold

SITE = ROOT / "_build" / "html"
PAGES = sorted(path.stem for path in BOOK.iterdir() if path.suffix in (".md", ".ipynb"))


@pytest.fixture(scope="module")
def reader():
    if not chromium() and os.environ.get("CI") != "true":
        pytest.skip("the browser tests need Chromium on PATH")
    assert chromium(), "under CI the browser tests may not be skipped: install Chromium"
    assert SITE.exists(), "run make book first"
    with reading(SITE) as reader:
        yield reader


def serious_violations(page, **options):
    # axe's preloading asks for style sheets at wrong addresses.
    options |= {"resultTypes": ["violations"], "preload": False}
    report = Axe().run(page, "article.bd-article", options)
    return [
        (violation["id"], node["html"][:150], node["failureSummary"])
        for violation in report.response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]


def thin_out(page):
    """axe is slow on many elements. Drop glyphs, and keep one token of each colour in each box."""
    page.evaluate("""() => {
        document.querySelectorAll('mjx-container, #MJX-SVG-global-cache').forEach(m => m.remove());
        const seen = new Set();
        for (const token of document.querySelectorAll('article pre span')) {
            const kind = token.className + token.closest('.highlight').parentNode.className
                + token.closest('.admonition')?.className;
            seen.has(kind) ? token.remove() : seen.add(kind);
        }
    }""")


def move_every_slider(page):
    for figure in page.locator(".explore").all():
        picture = figure.locator("img")
        for slider in figure.get_by_role("slider").all():
            assert slider.evaluate("s => s.labels[0].textContent")
            slider.press("Home")
            seen = [picture.get_attribute("src")]
            for key in ("ArrowRight", "End"):
                slider.press(key)
                seen.append(picture.get_attribute("src"))
            assert seen[0] not in seen[1:]
            assert picture.evaluate("async p => (await p.decode(), p.naturalWidth)") > 300


@pytest.mark.parametrize("name", PAGES)
def test_page(reader, name):
    with reader.open(f"book/{name}.html") as page:
        unfold(page)
        assert not broken_mathematics(page)
        assert "$" not in page.evaluate("""() => {
            const text = document.querySelector('article').cloneNode(true);
            text.querySelectorAll('pre, code').forEach(code => code.remove());
            return text.textContent;
        }""")
        assert page.locator(".explore").count() or not name[0].isdigit()
        move_every_slider(page)
        own_bytes = page.evaluate("""() => performance.getEntries()
            .filter(entry => !entry.name.includes('/_static/'))
            .reduce((sum, entry) => sum + (entry.encodedBodySize || 0), 0)""")
        assert 0 < own_bytes < 1.5e6

        page.set_viewport_size({"width": 375, "height": 800})
        page.add_style_tag(content="* { transition: none !important }")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert not page.evaluate("""() => [...document.querySelectorAll('article :is(.math, img)')]
            .filter(e => !e.closest('table') && e.getBoundingClientRect().right > 376)
            .map(e => e.textContent || e.alt)""")

        page.set_viewport_size({"width": 1280, "height": 900})
        thin_out(page)
        assert not serious_violations(page)
        page.evaluate("document.documentElement.dataset.theme = 'dark'")
        assert not serious_violations(page, runOnly=["color-contrast"])
    assert not reader.faults


@pytest.mark.parametrize(
    ("query", "chapter"), [("Theorem 3.8", "05-finite"), ("singular set", "09-singular")]
)
def test_search(reader, query, chapter):
    with reader.open(f"search.html?q={query}") as page:
        page.locator(f"#search-results li a[href*='{chapter}']").first.wait_for()
    assert not reader.faults


def test_the_menu_opens_on_a_phone(reader):
    with reader.open("book/index.html", width=375) as page:
        page.locator("button.primary-toggle:visible").click()
        page.locator(".bd-sidenav a[href*='05-finite']").click()
        page.wait_for_url("**/05-finite-networks.html")


def test_broken_mathematics_would_be_seen(reader):
    with reader.open("book/notation.html") as page:
        page.evaluate(r"""async () => {
            for (const tex of ['\\nosuchmacro', '\\frac{1', '\\frac'])
                document.body.insertAdjacentHTML('beforeend', `<p class="math">\\(${tex}\\)</p>`);
            await MathJax.typesetPromise();
        }""")
        assert len(broken_mathematics(page)) >= 3
