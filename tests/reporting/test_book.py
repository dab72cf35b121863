import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from bellcheck.batch import verify
from bellcheck.findings import ProofStep, ProofText, StepReason
from bellcheck.reporting.dependencies import lay_out_graph
from bellcheck.reporting.json import load_report
from bellcheck.reporting.report import Report
from bellcheck.reporting.titles import in_words

CENTRAL = [
    "performance-difference-lemma",
    "simulation-lemma",
    "policy-gradient-theorem",
    "policy-improvement-theorem",
    "greedy-loss-bound",
]

# The formulas that stick out of the page, or out of a box that would have to be scrolled.
CLIPPED = """() => [...document.querySelectorAll("math")].filter(math => {
    if (!math.checkVisibility()) return false;
    let box = math.parentElement;
    const letsOut = each => each.parentElement && getComputedStyle(each).overflowX == "visible";
    while (letsOut(box)) box = box.parentElement;
    const inner = math.getBoundingClientRect(), outer = box.getBoundingClientRect();
    const tall = inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
    return tall || inner.left < outer.left - 1 || inner.right > outer.right + 1;
}).map(math => math.textContent)"""
OVERLAPPING = """selector => {
    const labels = [...document.querySelectorAll(selector)].filter(each => each.checkVisibility());
    const boxes = labels.map(each => each.getBoundingClientRect());
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const hit = labels.filter((_, i) => boxes.some((b, j) => j > i && meet(boxes[i], b)));
    return [labels.length, hit.map(each => each.textContent)];
}"""


@pytest.fixture(scope="module")
def book():
    return verify(*CENTRAL, "q-from-v", "occupancy-telescopes", "bellman-matrix-solution")


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("width", [1280, 390])
def test_a_student_follows_the_links_and_nothing_is_clipped(browser, book, tmp_path, width):
    file = tmp_path / "book.html"
    file.write_text(book.render("html"), encoding="utf-8")
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    page.goto(file.as_uri())

    page.locator("#contents").get_by_role("link", name="Performance difference").click()
    lemma = page.locator(":target article")
    lemma.locator(".steps").get_by_role("link", name="Telescoping under the occupancy").click()
    assert page.locator(":target h3").inner_text() == "Telescoping under the occupancy"
    assert 0 <= page.locator(":target").bounding_box()["y"] < 800
    page.locator("article:has(> :target) .used-by").get_by_role("link", name="gradient").click()
    assert page.locator(":target h3").inner_text() == "Policy gradient theorem"

    automatic = page.locator("article:has(> #bellman-matrix-solution)")
    rule = automatic.locator(".proof a", has_text="Neumann series").first
    assert not rule.is_visible()
    automatic.get_by_text("Automatic proof").click()
    rule.click()
    assert page.locator(":target").inner_text().startswith("Neumann series. For stochastic K")
    automatic.get_by_text("Automatic proof").click()

    page.add_style_tag(content="article { content-visibility: visible !important; }")
    page.locator("#graph, .symbols").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate(OVERLAPPING, ".graph li > *") == [10, []]
    assert page.evaluate(OVERLAPPING, ".theorem > .head > *, .steps > li > *")[1] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".formula code, .reason code, .symbols code").count() == 0
    targets = "all => all.filter(a => !document.getElementById(a.hash.slice(1))).length"
    assert page.locator("a").evaluate_all(targets) == 0

    page.add_style_tag(content=".steps .formula { white-space: nowrap; width: 9em; }")
    assert page.evaluate(CLIPPED)
    page.close()


def test_the_central_proofs_need_each_reason_and_open_whole_when_saved(book):
    assert all(f.proof.is_written and not f.notes for f in book if f.name in CENTRAL)
    assert load_report(book.render("json")) == book


def test_a_theorems_own_words_stay_text(hostile):
    text = hostile[0].message
    reasons = [StepReason(kind, text, text, text, text) for kind in ("theorem", "fact", "line")]
    proof = ProofText((ProofStep(text, (), tuple(reasons), text),), (), (text,))
    report = Report((replace(hostile[2], proof=proof, title=text),) * 4, "verify")
    for format in ("html", "markdown"):
        assert "<script" not in report.render(format)
    assert "\x1b" not in str(report[0])


def test_lines_of_the_graph_share_a_lane_only_where_they_do_not_meet():
    cites = {"a": [], "b": ["a"], "alone": ["elsewhere"], "c": ["a", "b"], "d": [], "e": ["d"]}
    rows = {row.name: row.tracks for row in lay_out_graph(cites)}
    assert list(rows) == ["a", "b", "c", "d", "e"]
    assert [(t.lane, t.is_cited, t.goes_on) for t in rows["c"]] == [
        (0, True, False),
        (1, True, False),
    ]
    assert [(track.lane, track.is_own) for track in rows["d"]] == [(0, True)]


def test_names_become_titles():
    assert in_words("q-learning-vanishes-at-q-star") == "Q-learning vanishes at Q*"
    assert in_words("n-step-return-as-td-errors") == "n-step return as TD errors"
    assert in_words("my_lemma") == "My lemma"
