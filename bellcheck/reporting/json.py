"""The JSON report, schema 1, and the way back from it."""

from __future__ import annotations

import json
import math
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from bellcheck.findings import Finding
from bellcheck.reporting.escaping import as_unicode, without_commands
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Command, Report

SCHEMA = 1
_PLACE = ("file", "line", "column", "end_line", "end_column", "cell", "source", "page", "equation")


def render(report: Report, view: View) -> str:
    return dumps(
        {
            "schema": SCHEMA,
            "command": report.command,
            "strict": report.strict,
            "counts": report.counts,
            "findings": [finding_to_json(finding) for finding in report],
        }
    )


def dumps(data: Any) -> str:
    """ASCII only, so that no control character reaches a terminal."""
    return without_commands(json.dumps(data, indent=1), "\\u{code:04x}") + "\n"


def finding_to_json(finding: Finding) -> dict[str, Any]:
    data = to_data(finding)
    place = data.pop("place") or {}
    if place.get("cell") is None:
        place.pop("cell", None)
    if place.get("page") is None:
        place = {key: value for key, value in place.items() if key not in ("page", "equation")}
    details = data.pop("fix")
    data["near_misses"] = [finding_to_json(miss) for miss in finding.near_misses]
    always = {
        **{key: data.pop(key) for key in ("verdict", "formula", "message", "code")},
        **place,
        **({"step": data.pop("step"), "inline": data.pop("inline")} if place else {}),
        "fix": details and details["formula"],
    }
    optional = {"fix_details": details, **data}
    return always | {key: value for key, value in optional.items() if value}


def to_data(value: Any) -> Any:
    """Dataclasses and tuples as JSON's objects and arrays."""
    match value:
        case str():
            return as_unicode(value)
        case list() | tuple():
            return [to_data(item) for item in value]
        case dict():
            return {to_data(key): to_data(item) for key, item in value.items()}
        case float() if not math.isfinite(value):
            return str(value)  # JSON has no such number.
        case _ if is_dataclass(value):
            return {field.name: to_data(getattr(value, field.name)) for field in fields(value)}
    return value


def load_report(text: str | bytes) -> Report:
    """Open a JSON report. Raises ValueError if it is none, or is of another schema."""
    try:
        data = json.loads(text)
        if data["schema"] != SCHEMA:
            raise ValueError(f"its schema is {data['schema']!r}, and this version reads {SCHEMA}")
        command = data.get("command", "audit")
        if command not in get_args(Command):
            raise ValueError(f"unknown command {command!r}")
        findings = tuple(map(finding_from_json, data["findings"]))
        return Report(findings, command, bool(data.get("strict")))
    except KeyError as error:
        raise ValueError(f"cannot open the report: the field {error} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"cannot open the report: {error}") from error


def finding_from_json(data: dict[str, Any]) -> Finding:
    place = {key: data[key] for key in _PLACE if key in data}
    whole_lines = {"column": 1, "end_column": 1}
    nested = data | {
        "place": whole_lines | place if place else None,
        "fix": data.get("fix_details"),
    }
    finding: Finding = _build(Finding, nested)
    return finding


def _from_data(kind: Any, value: Any) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin is UnionType:
        return None if value is None else _from_data(inner[0], value)
    if origin is tuple:
        return tuple(_from_data(inner[0], item) for item in value)
    if origin is dict:
        return {key: _from_data(inner[1], item) for key, item in value.items()}
    if kind is Finding:
        return finding_from_json(value)
    if is_dataclass(kind):
        return _build(kind, value)
    if kind in (str, int, bool) and not isinstance(value, kind):
        raise TypeError(f"{value!r} is no {kind.__name__}")
    return kind(value)


@cache
def _hints(kind: type) -> dict[str, Any]:
    from bellcheck.refuter import results  # Finding names its classes without importing them.

    hints = get_type_hints(kind, localns=vars(results))
    return {field.name: hints[field.name] for field in fields(kind)}


def _build(kind: Any, data: dict[str, Any]) -> Any:
    """Fields that a later version added are passed over."""
    hints = _hints(kind)
    return kind(**{key: _from_data(hints[key], item) for key, item in data.items() if key in hints})
