"""Inputs that TeX finds among its own files, or writes itself. They hold none of the author's text.

They are known by name, and not by asking a TeX installation, so every machine gives one verdict.
"""

from __future__ import annotations

import re

_SUPPLIED = re.compile(
    # Code, and what an earlier run of TeX or BibTeX wrote.
    r".*\.(?:sty|cls|clo|def|cfg|fd|ldf|dfu|code\.tex|aux|bbl|toc|lof|lot|ind|gls|nls)"
    # Packages from before LaTeX's \usepackage, which are still loaded with \input.
    r"|(?:glyphtounicode(?:-\w+)?|pdfcolor|supp-pdf|amssym|xy|xypic|epsf|epsfx|psfig|colordvi"
    r"|rotate|(?:pre|post)?pictex|pstricks|pst-\w+|insbox|binhex|random|miniltx|eplain|ushyphex"
    r"|xstring|xkeyval|listofitems|pgfutil-common|expl3-generic)(?:\.tex)?"
)


def is_supplied_by_tex(name: str) -> bool:
    return bool(_SUPPLIED.fullmatch(name))
