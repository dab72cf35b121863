import pytest

from bellcheck.documents import Formula, read
from bellcheck.documents.project import Project
from bellcheck.documents.sites import site_macros

TEX = r"\newcommand\V{v}"
SCRIPT = r'<script>MathJax = {tex: {macros: {V: "v"}}}</script>'


def macros(top, files, page="in/a.qmd", text=""):
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(content)
    table = site_macros(top / page, text, Project(top, top))
    return {name: "".join(macro.body) for name, macro in table.items()}


@pytest.mark.parametrize(
    "files",
    [
        {"_quarto.yml": "format:\n  html:\n    include-in-header:\n    - a.js\n    - w/m.html"},
        {"_quarto.yml": "include-before-body: [{file: w/m.html}]"},
        {"_quarto.yml": "include-in-header: w/m.tex  # ours\r\n"},
        {"_quarto.yml": "metadata-files: [w/b.yml]", "w/b.yml": "include-in-header: m.html"},
        {"_quarto.yml": "a: &a [*a]\nmetadata-files: _quarto.yml\ninclude-in-header: /w/m.html"},
        {"_quarto.yml": f"include-in-header:\n  text: |\n    {TEX}\n#   \\def\\V{{old}}"},
        {"in/_metadata.yml": "include-in-header: ../w/m.html"},
        {"_output.yml": "bookdown::gitbook:\n  includes:\n    in_header: w/m.html"},
        {"mkdocs.yml": "x: !!python/name:a.b\nextra_javascript: [m.js]", "docs/m.js": SCRIPT},
        {"layouts/partials/math.html": SCRIPT},
        {"preamble.sty": TEX},
        {".obsidian/plugins/obsidian-latex/data.json": '{"preamblePath": "w/m.tex"}'},
    ],
)
def test_a_site_s_macros_are_found(tmp_path, files):
    files = {"w/m.html": SCRIPT, "w/m.tex": TEX} | files
    assert macros(tmp_path, files, "in/a.md") == {r"\V": "v"}


def test_a_page_s_front_matter_overrides_its_site(tmp_path):
    files = {"_quarto.yml": "include-in-header: m.html", "m.html": SCRIPT}
    files["in/my own.html"] = SCRIPT.replace('"v"', '"w"')
    text = "---\r\ninclude-before-body:\r\n  - file: my own.html\r\n---\r\n"
    assert macros(tmp_path, files, text=text) == {r"\V": "w"}


@pytest.mark.parametrize(
    "settings",
    ["include-in-header: ../m.html", "# include-in-header: m.html", "title: m.html", "a: [b"],
)
def test_a_file_that_is_not_named_or_lies_outside_is_not_read(tmp_path, settings):
    (tmp_path / "m.html").write_text(SCRIPT)
    assert macros(tmp_path / "p", {"_quarto.yml": settings, "m.html": SCRIPT}) == {}


@pytest.mark.parametrize(
    ("settings", "opening", "loaded"),
    [
        ("loader: {load: ['[tex]/physics']}", "", True),
        ('tex: {packages: {"[+]": ["ams", "physics"]}}', "", True),
        ('extensions: ["[Contrib]/physics/physics.js"]', "", True),
        ("", r"$\require{physics}$", True),
        ("// load: ['[tex]/physics']", "Notes on physics.", False),
    ],
)
def test_mathjax_s_physics_extension(tmp_path, settings, opening, loaded):
    (tmp_path / "_quarto.yml").write_text("include-in-header: m.html\nmacros: {norm: 'N'}")
    (tmp_path / "m.html").write_text(settings)
    (tmp_path / "a.qmd").write_text(opening + r" $$\norm \qty(x)$$")
    (formula,) = (item for item in read(tmp_path / "a.qmd").items if isinstance(item, Formula))
    assert formula.latex.startswith("N")
    assert (r"\qty" not in formula.latex) == loaded
