"""Findings as typeset mathematics in Jupyter."""

from __future__ import annotations

from bellcheck.findings import Finding


def typeset_findings() -> None:
    """Each module that hands findings to a user calls this once, when it is imported."""
    Finding.to_html = _fragment


def _fragment(finding: Finding) -> str:
    from bellcheck.reporting.html import finding_fragment  # Slow to load, and seldom needed.

    return finding_fragment(finding)
