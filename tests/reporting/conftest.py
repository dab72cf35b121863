"""Findings of every kind, built by hand, so that the reports are tested apart from the engine."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bellcheck import codes
from bellcheck.findings import Curve, Edit, Finding, Fix, Place, ProofStep, ProofText, Verdict
from bellcheck.refuter.results import Counterexample, Evidence, Filling, Instance, Tightness
from bellcheck.reporting.report import Report

LINE = r"$$V^\pi(s) = \sum_a \pi(a|s) [r(s,a) + \sum_{s'} P(s'|s,a) V^\pi(s')]$$"
MOVES = ("state", "action", "state")
ONE_STATE = Instance(
    {"action": 1, "state": 1},
    (
        Filling("P", MOVES, [[["1"]]], "transition"),
        Filling("r", MOVES[:2], [["1"]], "reward"),
        Filling(r"\pi", MOVES[:2], [["1"]], "policy"),
        Filling(r"\gamma", (), "1/2", "discount"),
    ),
)
TWO_STATES = Instance(
    {"state": 2, "action": 2},
    (
        Filling("P", MOVES, [[["1", "0"], ["1/3", "2/3"]], [["0", "1"], ["1", "0"]]], "transition"),
        Filling("r", MOVES[:2], [["0", "1"], ["-2", "0"]], "reward"),
        Filling(r"\pi", MOVES[:2], [["0", "1"], ["1/2", "1/2"]], "policy"),
        Filling("v", ("state",), ["3", "4"]),
    ),
    {"s": 1},
)
EVIDENCE = Evidence(4000, 50, {"state": 4, "action": 3}, 1e-9)
PROOF = ProofText(
    (ProofStep(r"V^\pi = (I - \gamma P^\pi)^{-1} r^\pi", ("unfold",)),), (r"\gamma < 1",)
)


def span(line, column=1, end_column=72):
    return Place("notes.md", line, column, line, end_column, source=LINE)


@pytest.fixture
def two_states():
    return TWO_STATES


@pytest.fixture
def refuted():
    return Finding(
        Verdict.REFUTED,
        LINE.strip("$"),
        "the two sides differ",
        codes.FALSE_RELATION,
        place=span(7, 12, 70),
        focus=span(7, 40, 49),
        step=1,
        reading=("rewards are r(s,a)",),
        symbols={r"V^\pi": "the value of a policy"},
        counterexample=Counterexample(ONE_STATE, "2", "3"),
        fix=Fix(
            LINE.strip("$").replace("+ ", r"+ \gamma "),
            Verdict.PROVED,
            "insert a factor γ",
            (Edit(span(7, 40, 40), "", r"\gamma "),),
            sole=True,
        ),
    )


@pytest.fixture
def audited(refuted):
    def finding(line, verdict, formula, message, code, **rest):
        return Finding(verdict, formula, message, code, place=span(line), step=1, **rest)

    bigger = Counterexample(TWO_STATES, "1/3", "0")
    return Report(
        (
            finding(1, Verdict.DEFINITION, "A = Q - V", "defines A", codes.DEFINITION),
            finding(3, Verdict.PROVED, "V = T V", "always true", codes.PROVED, proof=PROOF),
            finding(4, Verdict.PROVED, "0 < 1", "always true", codes.PROVED, inline=True),
            finding(5, Verdict.TESTED, r"V \le V^*", "held", codes.TESTED, evidence=EVIDENCE),
            refuted,
            replace(refuted, place=span(9), focus=None, fix=None, counterexample=bigger),
            finding(11, Verdict.MALFORMED, "V(s) = Q(s,a)", "a is free", codes.FREE_INDEX),
            finding(13, Verdict.UNCHECKED, "x = y", "x is unknown", "BC302", help="declare x"),
            finding(15, Verdict.UNCHECKED, "", "nothing to ignore", codes.UNUSED_IGNORE),
        )
    )


@pytest.fixture
def verified(refuted):
    def theorem(name, topic, verdict, **rest):
        code = codes.PROVED if verdict is Verdict.PROVED else codes.TESTED
        about = f"About {name}."
        return Finding(
            verdict, "V = T V", "holds", code, name=name, topic=topic, about=about, **rest
        )

    miss = replace(refuted, place=None, focus=None, step=None, fix=None)
    error = Curve("Error of TD(0)", "steps", "error", ((1, 1.0), (100, 0.1), (10_000, 0.01)))
    return Report(
        (
            theorem("bellman", "values", Verdict.PROVED, proof=PROOF, near_misses=(miss,)),
            theorem(
                "greedy-loss",
                "bounds",
                Verdict.PROVED,
                proof=replace(PROOF, lemmas=("bellman",)),
                hypotheses=(r"\|v - V^*\| \le \epsilon",),
                evidence=replace(EVIDENCE, tightness=Tightness(0.995, TWO_STATES)),
            ),
            theorem("td", "values", Verdict.TESTED, evidence=EVIDENCE, curves=(error,)),
            theorem("ties", "bounds", Verdict.PROVED, witness=TWO_STATES),
        ),
        "verify",
        strict=True,
    )


@pytest.fixture
def hostile(refuted):
    """Every field that a user can reach holds markup, escapes and workflow commands."""
    text = "::error::a <script>alert(1)</script> \x1b[2J\x9b\u202e ``` ##[error]b\r\n::warning::c"
    place = Place(text, 1, 3, 2, 4, source=text)
    model = Instance({"state": 2}, (Filling(text, ("state",), ["0", "1"], "reward"),), {text: 0})
    fault = replace(
        refuted,
        formula=rf"\text{{{text}}}",
        message=text,
        place=place,
        focus=place,
        reading=(text,),
        symbols={text: text},
        notes=(text,),
        help=text,
        about=text,
        hypotheses=(text,),
        proof=ProofText((ProofStep(text, (text,)),), (text,), (text,)),
        counterexample=Counterexample(model, "0", "1"),
        fix=Fix(text, Verdict.TESTED, text, (Edit(place, text, text),)),
        replay=text,
    )
    unchecked = replace(fault, verdict=Verdict.UNCHECKED)
    return Report((fault, unchecked, replace(fault, name=text, topic=text, place=None, focus=None)))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium with four text fonts, which matplotlib brings, and no maths font."""
    import matplotlib
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on PATH")
    fonts = tmp_path_factory.mktemp("fonts")
    for name in ("Sans", "Sans-Bold", "SansMono", "SansMono-Bold"):
        shutil.copy(Path(matplotlib.get_data_path(), f"fonts/ttf/DejaVu{name}.ttf"), fonts)
    (fonts / "fonts.conf").write_text(
        f"<fontconfig><dir>{fonts}</dir><cachedir>{fonts}/cache</cachedir>"
        "<alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer>"
        "</alias>"
        "<alias><family>system-ui</family><prefer><family>DejaVu Sans</family></prefer></alias>"
        "</fontconfig>"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(fonts / "fonts.conf")}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, env=environment)


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML offline, by default on a phone. It may load nothing, and not complain."""
    context = browser.new_context(offline=True)
    file = tmp_path / "report.html"
    events = []

    def open_page(html, width=390):
        file.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri())
        page.evaluate("document.fonts.ready")
        return page

    yield open_page
    context.close()
    assert {event for event in events if not event.startswith("data:")} == {file.as_uri()}
