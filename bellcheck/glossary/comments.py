"""The author's last word: `bellcheck:` comments, and the same lines in a project's settings."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from bellcheck.documents.files import is_file, read_bytes
from bellcheck.documents.model import DocumentError
from bellcheck.glossary.entries import Authority, Definition, Entry, Extent, Hypothesis, Origin
from bellcheck.glossary.glossary import Glossary
from bellcheck.glossary.heads import head_of
from bellcheck.glossary.ranges import with_ranges
from bellcheck.latex.syntax import Bracket, Name, Node
from bellcheck.latex.trees import factors_of
from bellcheck.notation import Concept, Property
from bellcheck.notation.conventions import CONVENTIONS
from bellcheck.notation.parsing import parse_formula

# The verbs that are about the next formula, and take nothing after them.
IGNORE, CLAIM, TRUST = MARKERS = ("ignore", "claim", "trust")
VERBS = (*MARKERS, "assume", "define", "declare", "convention")
KINDS: dict[str, tuple[Concept | None, Property | None]] = {
    "state": (Concept.STATE, None),
    "action": (Concept.ACTION, None),
    "integer": (Concept.COUNT, None),
    "discount": (Concept.DISCOUNT, None),
    "policy": (Concept.POLICY, None),
    "transition": (Concept.TRANSITION, None),
    "reward": (Concept.REWARD, None),
    "return": (Concept.RETURN, None),
    "value": (Concept.VALUE, None),
    "action-value": (Concept.ACTION_VALUE, None),
    "advantage": (Concept.ADVANTAGE, None),
    "objective": (Concept.OBJECTIVE, None),
    "initial-law": (Concept.INITIAL_LAW, None),
    "occupancy": (Concept.OCCUPANCY, Property.NORMALISED),
    "unnormalised-occupancy": (Concept.OCCUPANCY, Property.UNNORMALISED),
    "stationary-law": (Concept.STATIONARY_LAW, None),
    "arbitrary": (None, Property.ARBITRARY),
    "exact": (None, Property.EXACT),
    "optimal": (None, Property.OPTIMAL),
    "deterministic": (Concept.POLICY, Property.DETERMINISTIC),
    "standard": (None, None),
}
_GREEDY = "greedy for"
# A line that opens or sets tool.bellcheck, in any of TOML's ways to write that.
_OUR_TABLE = re.compile(
    rb"""^[^\w#\n]*tool["' \t]*"""
    rb"""(?:\.["' \t]*|=.*|\].*\n(?:(?![ \t]*\[).*\n)*?["' \t]*)bellcheck(?![\w-])""",
    re.MULTILINE,
)


class BadComment(ValueError):
    """The message says what the comment should look like."""


@dataclass(frozen=True)
class Directive:
    verb: str
    text: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.text}".strip()


def directive(comment: str) -> Directive:
    verb, _, rest = " ".join(comment.split()).partition(" ")
    if verb not in VERBS:
        raise BadComment(f"a bellcheck comment starts with one of: {', '.join(VERBS)}")
    if verb not in MARKERS and not rest:
        raise BadComment(f"`{verb}` needs something after it")
    return Directive(verb, rest.replace("$", ""))


def obeying(glossary: Glossary, told: Directive, where: str, *, project: bool = False) -> Glossary:
    """`project`: it is a setting, so even a hypothesis holds everywhere."""
    origin = Origin(Authority.COMMENT, where, Extent.DOCUMENT, glossary.position)
    if told.verb == "convention":
        return _convention(glossary, told.text, origin)
    if told.verb == "declare":
        return _declared(glossary, told.text, origin)
    for chain in parse_formula(told.text).chains:
        if not chain.links or chain.continues:
            raise BadComment(f"`{told.verb}` needs a relation, such as x = y")
        if (ranged := with_ranges(glossary, chain, origin)) is not None:
            glossary = ranged
        elif told.verb == "assume":
            lasting = origin if project else replace(origin, extent=Extent.PASSAGE)
            glossary = glossary.with_hypothesis(Hypothesis(chain, told.text, lasting))
        elif (head := head_of(chain.members[0])) is None or len(chain.members) != 2:
            raise BadComment("write `define SYMBOL(ARGUMENTS) = FORMULA`")
        else:
            scaled = chain.links[0].sign == "∝"
            made = Definition(head, chain.members[1], origin, up_to_scale=scaled)
            glossary = glossary.with_definition(made)
    return glossary


def _convention(glossary: Glossary, text: str, origin: Origin) -> Glossary:
    name, _, value = (part.strip() for part in text.partition("="))
    if name not in CONVENTIONS:
        raise BadComment(f"the conventions are: {', '.join(CONVENTIONS)}")
    if value not in CONVENTIONS[name].answers:
        raise BadComment(f"`{name}` is one of: {', '.join(CONVENTIONS[name].answers)}")
    return glossary.with_answer(CONVENTIONS[name], value, origin)


def listed_names(node: Node) -> list[Name]:
    items = node.items if isinstance(node, Bracket) else (node,)
    return [first for item in items if isinstance(first := factors_of(item)[0], Name)]


def _declared(glossary: Glossary, text: str, origin: Origin) -> Glossary:
    symbols, _, kind = (part.strip() for part in text.rpartition(":"))
    names = [n for chain in parse_formula(symbols).chains for n in listed_names(chain.members[0])]
    target, complement = kind.removeprefix(_GREEDY).strip(), None
    if kind.startswith(_GREEDY) and target:
        concept: Concept | None = Concept.POLICY
        quality: Property | None = Property.GREEDY
        complement = parse_formula(target).chains[0].members[0]
    elif kind in KINDS:
        concept, quality = KINDS[kind]
    if not names or (complement is None and kind not in KINDS):
        known = ", ".join((*KINDS, f"{_GREEDY} VALUES"))
        raise BadComment(f"write `declare SYMBOL: KIND`, with one of: {known}")
    properties = frozenset([] if quality is None else [quality])
    for name in names:
        entry = Entry(name, origin, concept, properties, complement=complement)
        glossary = glossary.without_entries(name) if kind == "standard" else glossary
        glossary = glossary.without_definitions(name).with_entry(entry)
    return glossary


def project_settings(file: str) -> list[Directive]:
    """The directives of the nearest bellcheck.toml, or of [tool.bellcheck] in a pyproject.toml."""
    for folder in Path(file).resolve().parents:
        for name in ("bellcheck.toml", "pyproject.toml"):
            if is_file(folder / name):
                table = _table(folder / name)
                if table is not None:
                    return _directives(folder / name, table)
        if (folder / ".git").exists():
            break
    return []


def _table(path: Path) -> dict[str, object] | None:
    is_shared = path.name == "pyproject.toml"
    try:
        data = read_bytes(path)
        table = tomllib.loads(data.decode("utf-8-sig"))
    except DocumentError as problem:
        raise BadComment(str(problem)) from None
    except ValueError as problem:
        # A fault among other tools' settings, as in a project's template, is not ours to report.
        if is_shared and not _OUR_TABLE.search(data):
            return None
        raise BadComment(f"{path} cannot be read: {problem}") from None
    match table if is_shared else {"tool": {"bellcheck": table}}:
        case {"tool": {"bellcheck": dict(settings)}}:
            return settings
        case {"tool": {"bellcheck": _}}:
            raise BadComment(f"in {path}, `tool.bellcheck` is not a table")
    return None


def _directives(path: Path, table: dict[str, object]) -> list[Directive]:
    found = []
    for key, value in table.items():
        if key in CONVENTIONS:
            found.append(Directive("convention", f"{key} = {value}"))
        elif key in ("declare", "define", "assume") and isinstance(value, list):
            found += [directive(f"{key} {line}") for line in value]
        else:
            known = ", ".join((*CONVENTIONS, "and the lists declare, define and assume"))
            raise BadComment(f"{path.name} has `{key}`, but the settings are: {known}")
    return found
