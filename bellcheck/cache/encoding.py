"""Findings as JSON, and exactly back. Loading builds only the plain records that are listed here.

The JSON report will not do: it tidies what it shows, and tells no tuple from a list.
"""

from __future__ import annotations

import json
from dataclasses import fields, is_dataclass
from enum import Enum, StrEnum
from typing import Any

from bellcheck import findings
from bellcheck.findings import Finding
from bellcheck.refuter import results

_RECORDS: dict[str, type] = {
    name: kind
    for module in (findings, results)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, Enum))
}
_BUILDERS: dict[str, Any] = {
    "tuple": lambda *items: items,
    "dict": lambda *pairs: dict(pairs),
    "bytes": bytes.fromhex,
    **_RECORDS,
}


def dump_findings(found: list[Finding]) -> bytes:
    """Raises TypeError if they hold anything that would not come back as it is."""
    return json.dumps(_tagged(found), ensure_ascii=False).encode("utf-8", "surrogatepass")


def load_findings(data: bytes) -> list[Finding]:
    found: list[Finding] = json.loads(data.decode("utf-8", "surrogatepass"), object_hook=_built)
    return found


def _tagged(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (str, int, float, bool):
        return value
    if kind is list:
        return list(map(_tagged, value))
    if kind is bytes:
        parts = [value.hex()]
    elif kind in (tuple, dict):
        parts = list(map(list, value.items())) if kind is dict else list(value)
    elif _RECORDS.get(kind.__name__) is not kind:
        if isinstance(value, StrEnum):  # It stands where a finding takes any string.
            return value.value
        raise TypeError(f"a {kind.__name__} cannot be saved")
    elif isinstance(value, Enum):
        parts = [value.value]
    else:
        parts = [getattr(value, each.name) for each in fields(value)]
    return {kind.__name__: _tagged(parts)}


def _built(tagged: dict[str, list[Any]]) -> Any:
    ((name, parts),) = tagged.items()
    return _BUILDERS[name](*parts)
