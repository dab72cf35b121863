"""Findings as text when they are printed, and as typeset mathematics in Jupyter."""

from __future__ import annotations

from bellcheck.findings import Finding


def typeset_findings() -> None:
    """Each module that hands findings to a user calls this once, when it is imported."""
    Finding.to_text, Finding.to_html = _text, _fragment


def _text(finding: Finding) -> str:
    from bellcheck.reporting.options import View
    from bellcheck.reporting.text import diagnostic

    return diagnostic(finding, View(proofs=finding.proof is not None and finding.proof.is_written))


def _fragment(finding: Finding) -> str:
    from bellcheck.reporting.html import finding_fragment  # Slow to load, and seldom needed.
    from bellcheck.reporting.report import Report

    if finding.proof is not None and finding.proof.is_written:
        return Report((finding,), "verify")._repr_html_()
    return finding_fragment(finding)
