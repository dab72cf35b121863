import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bellcheck.documents import Block, Formula, Heading, Prose, Skipped, read_text


def items(text, kind, format="markdown", file="<text>"):
    document = read_text(text, format=format, file=file)
    return [item for item in document.items if isinstance(item, kind)]


def read(text, **options):
    """Each formula, which must stand where it is said to, or why a part is not read."""
    seen = []
    for item in items(text, Formula | Skipped, **options):
        if isinstance(item, Formula) and item.latex.isalnum():
            assert "".join(item.source.text[start] for start in item.starts) == item.latex
        said = item.reason if isinstance(item, Skipped) else item.problem or item.latex
        seen.append(" ".join(said.split()))
    return seen


@pytest.mark.parametrize(
    "text",
    [
        "---\n# Values\n\n$$x$$\n\n---\n\nMore.",
        "---\nA section: short: but\n$$x$$\n---",
        "---\ntitle: T\n...\n$$x$$",
        "```py\ndef f():\n    '''\n    ```\n    '''\n```\n\n$$x$$\n\n```py\ny\n```",
        "> ```\n> code\n\n$$x$$\n\n```py\ny\n```",
        "- ```\n  code\n\n$$x$$\n\n```py\ny\n```",
        "````\n```\n$$y$$\n````\n$$x$$",
        "    ```\n\n$$x$$\n\n```\ny\n```",
        "## Why $x$",
        "Why \\(x\\)\n===",
        "<h2>Why $x$</h2>",
        "```{aside}\n$$x$$\n```",
        "```{pull-quote}\n:class: a\n\n$$x$$\n```",
        "````{note}\n```python\n$$y$$\n```\n```{math}\nx\n```\n````",
        "> - ```{tip}\n>   $$\n>   x\n>   $$\n>   ```",
        "> ```{math}\n> :label: a\n>\n> x\n> ```",
        "> ```math\n> x\n\nwords",
        ":::{math}\n:label: a\nx\n:::",
        ":::{code-block} sh\n$$y$$\n:::\n$$x$$",
        "```ad-note\ntitle: A\ncollapse: open\n$$x$$\n```",
        "```{eval-rst}\n.. math::\n\n   x\n```",
        "::: {.callout-note}\n## A\n$$x$$\n:::",
        ":::tip[A]\n\n$$x$$\n\n:::",
        "> [!NOTE]\n> $$x$$",
        '!!! note "A"\n\n    ```py\n    $$y$$\n    ```\n\n\n    $$x$$',
        '=== "Tab"\n\n    $$x$$',
        "[^1]: $x$",
        "[^1]: A note.\n\n    $$x$$",
        "<details>\n```py\na\n\n$$y$$\n```\n$$x$$\n</details>",
        "{{< katex display >}}x{{< /katex >}}",
        "{{< math >}}$$x$${{< /math >}}",
        "\f\n$$x$$",
        ">" * 300 + " $$x$$",
        "- " * 300 + "$$x$$",
        "> # a\nb\n" * 50 + "> $$x$$",
    ],
)
def test_the_one_formula_is_read(text):
    assert read(text) == ["x"]


@pytest.mark.parametrize("line", ["=", "- b", "+ b", "# b", "~~~ b", "\n    b"])
def test_a_line_of_a_display_opens_no_block(line):
    text = f"$$\na\n{line}\nc\n$$\n\n# Next\n\n```\n$$y$$\n```\n$$x$$"
    assert read(text) == [f"a {line.strip()} c", "x"]
    assert items(text, Heading) == [Heading("Next", 1)]


def test_a_stray_delimiter_does_not_reach_into_code():
    assert read("$$ a\n```sh\necho $$\n```\n$$x$$") == ["its closing $$ is missing", "x"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("```{boxed-result}\n$$a=b$$\n```", "boxed-result"),
        ("```callout\nSo $a=b$.\n```", "callout"),
        ("- item\n\n        $$a=b$$", "indented"),
        ("words\n\n    so $$a=b$$", "indented"),
        ("> ```\n> $$a=b$$\n\nwords", "never closed"),
        ("---\nmath: true\nabstract: $$a=b$$\n---", "front matter"),
        ("an arrow <!-- here\n\n$$a=b$$\n\nand --> there", "comment"),
        ("```{note}\n" * 30 + "$$a=b$$", "limit of 20"),
    ],
)
def test_mathematics_that_is_passed_over_is_reported(text, word):
    (reason,) = read(text)
    assert word in reason


@pytest.mark.parametrize(
    "text",
    [
        "```{boxed-result}\nNo formula.\n```",
        "```latex\n$$a=b$$\n```",
        "```{code-cell}\nprint('$a=b$')\n```",
        "```{python}\nprint('$a=b$')\n```",
        "words\n\n    kill $$; x=$y; z=$(ls)",
        "---\ndelimiters: ['$$', '$$']\nheader-includes: $$\\def\\a{b}$$\n---",
    ],
)
def test_code_and_settings_pass_in_silence(text):
    assert read(text) == []


def test_mdx_has_no_indented_code():
    assert read("words\n\n    $$x$$", file="a.mdx") == ["x"]


def test_a_heading_s_words_go_with_its_formula():
    heading, before, formula, after = read_text("# If $a=b$ holds\nwords").items
    assert heading == Heading("If a=b holds", 1)
    assert (before, formula.latex, after) == (Prose("If "), "a=b", Prose(" holds\n\nwords"))


def test_divs_of_one_length_nest():
    text = "::: {#thm-a}\n::: {.proof}\n$$a$$\n:::\n$$b$$\n:::\n$$c$$"
    marks = [getattr(item, "latex", None) or item.kind for item in items(text, Block | Formula)]
    assert marks == ["theorem", "proof", "a", "proof", "b", "theorem", "c"]


def test_an_obsidian_admonition_has_a_kind_and_a_title():
    opening, _ = items("```ad-lemma\ntitle: Flow\nwords\n```", Block)
    assert opening == Block("theorem", True, "Flow")


def test_cells_between_rules_and_raw_cells_are_read():
    cells = [
        ("markdown", "---\n# Values\n\n$$a$$\n\n---"),
        ("raw", "# no formula"),
        ("raw", "\\[b\\]"),
        ("code", "%%markdown\n> $$c$$"),
        ("raw", ".. math:: d"),
    ]
    text = json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})
    assert read(text, format="notebook") == ["a", "b", "c", "d"]
    assert items(text, Heading, "notebook") == [Heading("Values", 1)]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (r"$$a &= b \\\\ &= c$$", r"a &= b \\ &= c"),
        (r"$$a \\\\\\ b \\\\\max c$$", r"a \\ b \\\max c"),
        ("$$a \\\\\\\nb$$", r"a \\ b"),
        (r"\\(\\pi\_t\\)", r"\pi_t"),
        (r"$$\\sum_a \\pi(a)\\,q$$", r"\sum_a \pi(a)\,q"),
        (r"$\left\\{a \< b\right\\}$", r"\left\{a < b\right\}"),
        (r"$\mathbb{E}\_{s}$ and $\\|v\\| \\in B$", r"\|v\| \in B"),
        (r"\def\E{e} $a \\\\ b$ and $\\E x$", "e x"),
        # Without signs of doubling, these are rows.
        (r"$$a=b\\cd=e\\|f|=g$$", r"a=b\\cd=e\\|f|=g"),
        (r"$$a\\{b}$$", r"a\\{b}"),
        (r"$a \\\\ b$ and $$x\\y$$", r"x\\y"),
        (r"$a \\\\ b$ and $$x \\ y\\zw$$", r"x \\ y\\zw"),
    ],
)
def test_doubled_backslashes(text, latex):
    assert read(text)[-1] == latex


_PREFIXES = ["", "", "", "> ", "> > ", "- ", "1. ", "  ", "    ", "\t", ">     "]
_LINES = ["", "", "words", "$$X$$", "$$X$$", "# On $$X$$", "---", "===", "```", "```c", "````"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(_PREFIXES), st.sampled_from(_LINES)), max_size=14))
def test_what_commonmark_shows_as_text_is_read_and_no_code(lines):
    text = "".join(f"{a}{b.replace('X', f'x{n}')}\n" for n, (a, b) in enumerate(lines))
    shown = "".join(token.content for token in MarkdownIt().parse(text) if token.type == "inline")
    assert [formula.latex for formula in items(text, Formula)] == shown.split("$$")[1::2]
