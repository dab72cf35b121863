"""A finding's counterexample or witness as a test that a user can paste into their own suite."""

from __future__ import annotations

import json
import re

from bellcheck.findings import Finding

_PIECE = 80
_SCRIPT = """\
import json

from bellcheck.language.saving import load_claim
from bellcheck.refuter import instance_from_json, replay


def test_{name}():
    claim = load_claim(
{claim}
    )
    instance = (
{instance}
    )
    result = replay(claim, instance_from_json(json.loads(instance)))
    assert result.given is True
    assert result.holds is {holds}
"""


def pasteable_test(finding: Finding) -> str:
    """Python source, or "" if there is nothing to replay. All data goes in as string literals."""
    instance = finding.counterexample.model if finding.counterexample else finding.witness
    if instance is None or not finding.replay:
        return ""

    from bellcheck.refuter import instance_to_json

    kind = "counterexample" if finding.counterexample else "witness"
    subject = finding.name or (f"line {finding.place.line}" if finding.place else "")
    if finding.place and finding.place.page:
        subject = f"page {finding.place.page}"
    return _SCRIPT.format(
        name="_".join([kind, *re.findall("[a-z0-9]+", subject.lower())]),
        claim=_literal(finding.replay),
        instance=_literal(json.dumps(instance_to_json(instance))),
        holds=finding.counterexample is None,
    )


def _literal(text: str) -> str:
    return "\n".join(f"        {text[i : i + _PIECE]!a}" for i in range(0, len(text), _PIECE))
