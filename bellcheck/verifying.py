"""Choosing theorems by name, and checking one in any process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.findings import Finding, internal_error
from bellcheck.library import verify_theorem
from bellcheck.theorems import select


def chosen(names: Sequence[str]) -> list[str]:
    return [theorem.name for theorem in select(names)]


def verify_named(name: str) -> Finding:
    theorem = next(theorem for theorem in select([name]) if theorem.name == name)
    try:
        return verify_theorem(theorem)
    except Exception as error:
        return replace(internal_error(error), name=name, topic=theorem.topic)
