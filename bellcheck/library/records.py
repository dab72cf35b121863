"""What is kept of a verified library: claims, verdicts, witnesses and counterexamples.

Counts and tolerances are left out, since floating point lets them differ between machines.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from bellcheck.experiments import Computation
from bellcheck.findings import Finding
from bellcheck.language.claims import Claim
from bellcheck.library import Theorem
from bellcheck.refuter import (
    CannotEvaluate,
    InstanceError,
    instance_from_json,
    instance_to_json,
    replay,
)

__all__ = ["dump_records", "load_records", "outline", "record_of", "replay_failures"]

VERSION = 1
Record: TypeAlias = dict[str, Any]

_FOUND = ("witness", "counterexample", "lhs", "rhs")


def record_of(finding: Finding) -> Record:
    record: Record = {
        "topic": finding.topic,
        "about": finding.about,
        "formula": finding.formula,
        "hypotheses": list(finding.hypotheses),
        "verdict": finding.verdict.value,
        "witness": finding.witness and instance_to_json(finding.witness),
        "near_misses": list(map(record_of, finding.near_misses)),
    }
    if found := finding.counterexample:
        record["counterexample"] = instance_to_json(found.model)
        record |= {"lhs": found.lhs, "rhs": found.rhs} if found.exact else {}
    return {key: value for key, value in record.items() if value}


def outline(record: Record) -> Record:
    """The part that every run must repeat. Another machine may find another counterexample."""
    kept = {key: value for key, value in record.items() if key not in _FOUND}
    return kept | {"near_misses": list(map(outline, record.get("near_misses", ())))}


def dump_records(findings: Iterable[Finding]) -> str:
    """JSON with one line for each theorem, so that a diff names those that changed."""
    lines = (f"{json.dumps(each.name)}: {json.dumps(record_of(each))}" for each in findings)
    return f'{{"version": {VERSION}, "theorems": {{\n' + ",\n".join(lines) + "\n}}\n"


def load_records(text: str) -> dict[str, Record]:
    """The records by name. Raises ValueError if the text holds none of this version."""
    match json.loads(text):
        case {"version": version, "theorems": dict(records)} if version == VERSION:
            return records
    raise ValueError(f"these are not records of theorems in format version {VERSION}")


def replay_failures(theorem: Theorem, record: Record) -> Iterator[str]:
    """Each stored instance that no longer shows what it showed, of the theorem as it now stands."""
    claim, stored = theorem.claim, record.get("near_misses", [])
    if isinstance(claim, Claim | Computation) and claim.exists and not _replays(claim, record):
        yield "its witness does not replay"
    if len(stored) != len(theorem.near_misses):
        yield f"it has {len(theorem.near_misses)} near misses, and {len(stored)} are stored"
        return
    for number, (miss, kept) in enumerate(zip(theorem.near_misses, stored, strict=True), 1):
        if kept["verdict"] != "malformed" and not _replays(miss, kept):
            yield f"the counterexample of near miss {number} does not replay"


def _replays(claim: Claim | Computation, record: Record) -> bool:
    data = record.get("witness" if claim.exists else "counterexample")
    if data is None:
        return False
    if isinstance(claim, Computation):
        cases = (case for case in claim.cases() if instance_to_json(case.instance) == data)
        expected = None if claim.exists else (Fraction(record["lhs"]), Fraction(record["rhs"]))
        return any(claim.failure(claim.entries(case)) == expected for case in cases)
    try:
        again = replay(claim, instance_from_json(data))
    except (InstanceError, CannotEvaluate):
        return False
    sides = (again.lhs, again.rhs)
    same = "lhs" not in record or not again.exact or sides == (record["lhs"], record["rhs"])
    return again.given is True and again.holds is claim.exists and same
