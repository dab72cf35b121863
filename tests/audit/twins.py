"""Documents that hold a true formula and its false twin, as «true¦false»."""

import re

from bellcheck.audit import audit_text

TRUE, FALSE = 1, 2


def findings(case, form):
    """Those of the displays."""
    text = re.sub("«(.*?)¦(.*?)»", lambda found: found[form], case)
    return [each for each in audit_text(text) if not each.inline]


def last(case, form):
    return findings(case, form)[-1]
