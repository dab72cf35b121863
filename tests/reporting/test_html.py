import base64
from dataclasses import replace

import pytest

from bellcheck.reporting.html import finding_fragment
from bellcheck.reporting.plots import plot_uri
from bellcheck.reporting.typesetting import typeset


def shown(page):
    return [
        badge.inner_text() for badge in page.locator("section > * > .head .badge:visible").all()
    ]


def test_findings_stand_in_order_and_filter_by_verdict(visit, audited):
    page = visit(audited.render("html"))
    assert shown(page)[:5] == ["definition", "proved", "proved", "tested", "refuted"]
    for word in ("definition", "proved", "tested", "unchecked", "notice"):
        page.locator(f"[name={word}]").uncheck()
    assert shown(page) == ["refuted", "refuted", "malformed"]
    page.locator("[name=refuted]").uncheck()
    page.locator("[name=malformed]").uncheck()
    assert not page.locator("h2").is_visible()


def test_a_refutation_shows_its_diagram_values_and_fix_on_a_phone(visit, audited):
    page = visit(audited.render("html"))
    card = page.locator("article.is-refuted").first
    assert card.locator("munder").first.bounding_box()["height"] > 25
    assert card.locator(".formula").first.evaluate("box => box.scrollWidth == box.clientWidth")
    assert card.locator("svg circle").count() == 1
    assert card.locator(".sides b").all_inner_texts() == ["2", "3"]
    assert card.locator("mark").inner_text() == r"\sum_{s'}"
    assert card.locator("ins").text_content() == r"\gamma "
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_library_unfolds_links_and_plots(visit, verified):
    page = visit(verified.render("html"))
    assert not page.get_by_text("by unfold").first.is_visible()
    for fold in page.locator("summary").all():
        fold.click()
    assert page.get_by_text("by unfold").first.is_visible()
    page.locator("#finding-2").get_by_role("link", name="bellman").click()
    assert page.locator(":target h3").inner_text() == "bellman"
    assert page.locator(".plot img").evaluate("image => image.naturalWidth") > 100
    assert page.locator(".gauge").inner_text().strip() == "99.5%"
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_a_script_tag_is_text_in_a_notebook_too(visit, hostile):
    page = visit('<meta charset="utf-8">' + hostile._repr_html_() + finding_fragment(hostile[0]))
    assert page.locator("script").count() == 0
    assert "<script>alert(1)</script> <U+001B>" in page.locator(".message").last.inner_text()


@pytest.mark.parametrize(
    "latex",
    [
        r"a &= b \\ &= c",
        r"\begin{align} a &= b \label{x} \end{align}",
        r"\mathds{1}[a] \tag{2}",
        r"\begin{split} a &= \mathbb{E}\nolimits_\pi \sum_{\substack{s \\ a}} b \end{split}",
        r"\max_a \left[ \log(x) \right]",
    ],
)
def test_what_authors_write_is_typeset(latex):
    assert typeset(latex).startswith("<math")


def test_what_cannot_be_typeset_is_shown_as_source():
    assert typeset(r"\unknown <b>") == r"<code>\unknown &lt;b&gt;</code>"
    assert typeset("{" * 5000).startswith("<code>{{{")


def test_a_plot_is_the_same_each_time_and_its_labels_are_text(verified):
    curve = replace(verified[2].curves[0], x_label=r"$\unknown$ <b>")
    assert plot_uri(curve) == plot_uri(curve)
    assert rb"$\unknown$ &lt;b&gt;" in base64.b64decode(plot_uri(curve).partition(",")[2])


def test_mathematics_in_a_message_is_typeset(refuted):
    html = finding_fragment(replace(refuted, message="$z$ is <free>; write `<b>`"))
    assert "<mi>z</mi></math> is &lt;free&gt;; write <code>&lt;b&gt;</code>" in html
