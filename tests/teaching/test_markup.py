"""MyST becomes ordinary Markdown."""

import pytest

from barronlib.teaching.markup import Catalogue, Markup
from barronlib.teaching.sources import Addresses, FormError

SITE = "https://book.example"
CHAPTER = "05-finite-networks"


@pytest.fixture
def rewrite(own):
    def rewritten(text, site="", siblings=()):
        path = own(text)
        return Markup(path, Catalogue(path.parent, Addresses(site=site)), siblings)(text)

    return rewritten


def test_a_theorem_is_a_quotation_with_no_line_break_in_a_formula(rewrite):
    text = "```{admonition} Theorem $1$\n:class: theorem\n:name: one\n\nIf $a\n+b$ then\n\n"
    text += "$$\nx % why\n= 5\\%\n$$ (eq-a)\n```"
    assert rewrite(text).splitlines() == [
        '> <a id="one" name="one"></a>**Theorem $1$**',
        ">",
        "> If $a +b$ then",
        ">",
        r"> $$x = 5\% \tag{3.1}$$",
    ]


def test_equations_are_numbered_in_order_and_across_notebooks(rewrite):
    text = "{eq}`b`, {eq}`eq-05-direct`\n\n$$x$$ (a)\n\n$$y$$\n\n$$z$$ (b)"
    assert rewrite(text) == "(3.2), (5.1)\n\n$$x \\tag{3.1}$$\n\n$$y$$\n\n$$z \\tag{3.2}$$"


@pytest.mark.parametrize(
    "text",
    [
        r"$[0,1](x)$ and \$5 and `[a](b.md)` and `` {eq}`x` ``",
        "```python\nrows[0](x.md)  # $ a\nb $\n```",
        "[a page](https://book.example/a.md), [data](data.csv), ![a picture](attachment:a.png)",
    ],
)
def test_code_mathematics_and_outside_links_are_left_alone(rewrite, text):
    assert rewrite(text) == text


def test_a_link_goes_to_a_sibling_or_the_site_or_becomes_words(rewrite):
    text = f"[on $[0,1]$]({CHAPTER}.ipynb), [T](#ew-theorem-3-8), [N](notation.md), [X](#nowhere)"
    assert rewrite(text) == "on $[0,1]$, T, N, X"
    assert rewrite(text, siblings=[f"{CHAPTER}.ipynb"]) == (
        f"[on $[0,1]$]({CHAPTER}.ipynb), [T]({CHAPTER}.ipynb#ew-theorem-3-8), N, X"
    )
    page = f"{SITE}/book/{CHAPTER}.html"
    assert rewrite(text, site=SITE) == (
        f"[on $[0,1]$]({page}), [T]({page}#ew-theorem-3-8), [N]({SITE}/book/notation.html), X"
    )


def test_an_empty_link_takes_its_targets_heading(rewrite):
    lines = rewrite("See [](#b).\n\n(a)=\n(b)=\n## Kinks").splitlines()
    assert [line for line in lines if line] == [
        "See [Kinks](#b).",
        '<a id="a" name="a"></a>',
        '<a id="b" name="b"></a>',
        "## Kinks",
    ]


def test_citations_give_author_and_year_and_a_reference(own):
    path = own("")
    entry = r"@book{mine, author={B{\"o}hm, A. and van Dam, B.}, title={On $L^{2}$ and {ReLU}}, "
    (path.parent / "mine.bib").write_text(entry + "publisher={Press}, year=2001}", "utf-8-sig")
    markup = Markup(path, Catalogue(path.parent, Addresses()), ())
    assert markup("{cite:t}`mine{p. 3}`") == "Böhm and van Dam (2001, p. 3)"
    assert markup.references() == ["Böhm, A.; van Dam, B. (2001). On $L^{2}$ and ReLU. *Press*."]
    assert markup("{cite:p}`barron1993,cpv2023`") == "(Barron, 1993; Caragea et al., 2023)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{eq}`lost`", "label 'lost'"),
        ("{cite:t}`lost`", "key 'lost'"),
        ("{ref}`a`", "role {ref}"),
        ("```{figure} a.png\n```", "directive {figure}"),
        ("```{dropdown} Proof\nnever `closed`", "opened and closed"),
        (":::{note}\ncolons\n:::", "backticks"),
    ],
)
def test_markup_with_no_plain_form_is_refused(rewrite, text, cause):
    with pytest.raises(FormError, match=cause):
        rewrite(text)
