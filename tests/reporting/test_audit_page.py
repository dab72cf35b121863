"""The audit's page as an author uses it: in Chromium, with no maths font installed."""

import io
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from PIL import Image

from bellcheck import batch
from bellcheck.findings import Finding, Verdict
from bellcheck.refuter.results import Counterexample, Filling, Instance
from bellcheck.reporting.json import load_report
from bellcheck.reporting.report import Report

WIDTHS = pytest.mark.parametrize("width", [1280, 390])
NOTES = r"""\newcommand{\val}[1]{V^\pi(#1)} \newcommand{\odd}{\zeta^\pi}
Let $\nu$ be the initial distribution, and $\gamma$ the discount.
\[ \val{s} = \sum_a \pi(a \mid s) Q^\pi(s,a) \]
\begin{align}
	A^\pi(s_t,a_t)  &= \mathbb{E}[r(s_t,a_t) + V^\pi(s_{t+1}) - V^\pi(s_t) | s_t,a_t] % <b>
\end{align}
So \[ Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) \val{s} \] and \[ 1 + 1 = 3 \]
\[ \Pr(\val{s} \ge \odd) \le \val{s} \]
"""
TERM = r"\sum_{s'} P(s' \mid s,a) \left[ r(s,a,s') + \gamma V^\pi(s') - V^\pi(s) \right]"
WIDE = rf"x = \frac{{{TERM} + {TERM}}}{{2}}"
BRACKETED = rf"x = \left\| \mathbb{{E}} \left[ {TERM} + {TERM} \right] \right\|_\infty"

# Each formula that reaches past a box which does not scroll, or is cut at its top or bottom.
CLIPPED = """() => [...document.querySelectorAll("math, svg")].filter(shown => {
    let box = shown.parentElement;
    while (box !== document.body && getComputedStyle(box).overflowX !== "auto")
        box = box.parentElement;
    const [own, outer] = [shown, box].map(each => each.getBoundingClientRect());
    const reach = outer.left + box.scrollWidth, page = document.documentElement.clientWidth;
    if (box === document.body) return own.right > outer.right;
    return own.left < outer.left - 1 || own.right > reach + 1 || outer.right > page
        || box.scrollHeight > box.clientHeight + 1;
}).map(shown => shown.textContent)"""
OVERLAPS = """svg => {
    const parts = [...svg.querySelectorAll("text:not(.state), circle")], found = [];
    const boxes = parts.map(part => part.getBoundingClientRect());
    const frame = svg.getBoundingClientRect();
    boxes.forEach((a, i) => {
        const meets = b => a.left < b.right && b.left < a.right
            && a.top < b.bottom && b.top < a.bottom;
        const out = a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom;
        if (out || boxes.slice(0, i).some(meets)) found.push(parts[i].textContent);
    });
    return found;
}"""


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    file = tmp_path_factory.mktemp("notes") / "notes.tex"
    file.write_text(NOTES, encoding="utf-8")
    return file


@pytest.fixture(scope="module")
def report(notes):
    """By way of JSON, so that a saved report is shown to hold all that the page needs."""
    return load_report(batch.audit(notes).render("json"))


def of_formulas(*formulas):
    findings = (Finding(Verdict.UNCHECKED, each, f"see ${each}$") for each in formulas)
    return Report(tuple(findings)).render("html")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")


def copied(page, line):
    line.click()
    page.keyboard.press("ControlOrMeta+C")
    editor = page.context.new_page()
    editor.set_content("<textarea></textarea>")
    editor.locator("textarea").press("ControlOrMeta+V")
    return editor.locator("textarea").input_value()


@WIDTHS
def test_the_copied_lines_audit_clean(visit, report, tmp_path, width):
    page = visit(report.render("html"), width)
    lines = NOTES.split("\n")
    for card in page.locator("article.is-refuted").all():
        number = int(card.locator("h3").inner_text().rpartition("notes.tex:")[2])
        lines[number - 1] = copied(page, card.locator(".corrected"))
    mended = NOTES.replace("+ V^", r"+ \gamma V^").replace("= 3", "= 2")
    assert "\n".join(lines) == mended.replace(r"a) \val{s}", r"a) \val{s'}")
    (tmp_path / "mended.tex").write_text("\n".join(lines), encoding="utf-8")
    assert batch.audit(tmp_path / "mended.tex").summary == "4 proved, 1 unchecked"


def test_the_wrong_part_is_marked_in_the_formula(visit, report):
    page = visit(report.render("html"))

    def marked(selector):
        return [part.text_content() for part in page.locator(f"{selector} .marked").all()]

    assert marked(".is-refuted > .stated") == ["", "s", "3"]
    assert page.locator(".stated .gap").bounding_box()["width"] > 5
    assert marked(".fix") == ["γ", "s′", "2"]
    assert marked(".is-unchecked > .stated") == ["Vπ(s)≥ζπ"]
    assert marked(".is-proved > .stated") == []


def test_one_click_leaves_the_faults(visit, report):
    page = visit(report.render("html"))
    cards = page.locator("article:visible > .head .badge")
    page.get_by_text("Faults only").click()
    assert cards.all_inner_texts() == ["refuted"] * 3
    page.get_by_text("Faults only").click()
    assert cards.count() == len(report) == 5


def test_the_glossary_and_the_legend(visit, report):
    page = visit(report.render("html"))
    unfold(page)
    terms, meanings = (page.locator(f".glossary {tag}").all_text_contents() for tag in ("dt", "dd"))
    glossary = dict(zip(terms, meanings, strict=True))
    assert "initial distribution (line 2, for " in glossary["ν"]
    assert "action value (by default, as at line 3)" in glossary["Qπ"]
    assert set(page.locator(".legend dt").all_inner_texts()) == {*Verdict, "notice", "error"}


def test_the_page_s_own_font_sets_a_prime_under_a_sum(visit):
    def ink(formula):
        picture = visit(of_formulas(formula)).locator(".stated").screenshot()
        return sum(Image.open(io.BytesIO(picture)).convert("L").histogram()[:200])

    assert ink(r"\sum_{s'}") > ink(r"\sum_{s}") + 4
    page = visit(of_formulas(r"\sum_{s'} \mathcal{S} \mathbb{E} \boldsymbol\theta \le \nabla h"))
    tools = page.context.new_cdp_session(page)
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    tools.send("CSS.enable")
    symbols = tools.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo"})["nodeIds"]
    used = [tools.send("CSS.getPlatformFontsForNode", {"nodeId": n})["fonts"] for n in symbols]
    assert {font["familyName"] for fonts in used for font in fonts} == {"Bellcheck Math"}


@WIDTHS
def test_no_formula_is_clipped(visit, report, verified, width):
    for html in (report.render("html"), verified.render("html"), of_formulas(WIDE, BRACKETED)):
        page = visit(html, width)
        unfold(page)
        assert page.evaluate(CLIPPED) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_on_a_phone_a_formula_wraps_or_shows_that_it_scrolls(visit):
    wide, bracketed = visit(of_formulas(WIDE, BRACKETED)).locator(".formula").all()

    def shadows(box):
        picture = Image.open(io.BytesIO(box.screenshot())).convert("L")
        return [picture.getpixel((x, 4)) < 220 for x in (2, picture.width - 3)]

    assert bracketed.evaluate("box => box.scrollWidth == box.clientWidth")
    assert shadows(bracketed) == [False, False]
    assert shadows(wide) == [False, True]
    wide.evaluate("box => box.scrollLeft = box.scrollWidth")
    assert shadows(wide) == [True, False]
    heights = [each.bounding_box()["height"] for each in bracketed.get_by_text("‖").all()]
    assert heights[0] == heights[1] > 35


def model(states, seed):
    draw = random.Random(seed)

    def law(size, support):
        weights = [0] * size
        for index in draw.sample(range(size), min(size, support)):
            weights[index] = draw.choice([1, 2, 40_961])
        return [str(Fraction(weight, sum(weights))) for weight in weights]

    moves = [[law(states, draw.choice([1, 2])) for _ in "ab"] for _ in range(states)]
    tables = (
        Filling(r"\hat{P}", ("state", "action", "state"), moves, "transition"),
        Filling("r", ("state", "action"), [["-1/2", "1"]] * states, "reward"),
        Filling(r"\pi", ("state", "action"), [law(2, 1) for _ in range(states)], "policy"),
    )
    return Counterexample(Instance({"state": states, "action": 2}, tables), "0", "1")


@WIDTHS
def test_no_labels_overlap(visit, refuted, width):
    models = [model(states, seed) for states in range(1, 6) for seed in range(2)]
    report = Report(tuple(replace(refuted, counterexample=each) for each in models))
    page = visit(report.render("html"), width)
    diagrams = page.locator("svg").all()
    assert [diagram.evaluate(OVERLAPS) for diagram in diagrams] == [[]] * len(models)
    assert page.evaluate(CLIPPED) == []
    assert "4096" not in "".join(page.locator("svg text").all_text_contents())
    dashes = page.locator(".unused path").first.evaluate("e => getComputedStyle(e).strokeDasharray")
    assert dashes != "none"
