"""The author's last word: `bellcheck:` comments, and the same lines in a project's settings."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path

from bellcheck.language.terms import ACTION, INTEGER, STATE
from bellcheck.latex import parse
from bellcheck.latex.syntax import Name
from bellcheck.meaning import laws, setting
from bellcheck.meaning.context import Context
from bellcheck.meaning.probability import ORIENTATION
from bellcheck.meaning.shapes import names_in, spelled

VERBS = ("ignore", "claim", "assume", "define", "declare", "convention")
_SORTS = {"state": STATE, "action": ACTION, "integer": INTEGER}
_LAWS = {
    "initial-law": laws.INITIAL,
    "occupancy": laws.NORMALISED,
    "unnormalised-occupancy": laws.UNNORMALISED,
    "stationary-law": laws.STATIONARY,
}
KINDS = (*_SORTS, "arbitrary", "discount", "policy", *_LAWS)
CONVENTIONS = {
    "setting": (
        setting.SETTING,
        {
            "discounted": setting.DISCOUNTED,
            "finite": setting.FINITE,
            "finite-discounted": setting.FINITE_DISCOUNTED,
            "episodic": setting.EPISODIC,
        },
    ),
    "first-time": (setting.ORIGIN, {"0": "0", "1": "1"}),
    "decisions": (setting.DECISIONS, {x.replace(" to ", ".."): x for x in setting.DECISION_TIMES}),
    "reward-index": (setting.TIMING, {"t": "t", "t+1": "t+1"}),
    "optimum": (setting.BEST, {"max": "maximal", "min": "minimal"}),
    "current-state": (ORIENTATION, {"row": "row", "column": "column"}),
}


class BadComment(ValueError):
    """The message says what the comment should look like."""


@dataclass(frozen=True)
class Directive:
    verb: str
    text: str


def directive(comment: str) -> Directive:
    verb, _, rest = " ".join(comment.split()).partition(" ")
    if verb not in VERBS:
        raise BadComment(f"a bellcheck comment starts with one of: {', '.join(VERBS)}")
    if verb not in ("ignore", "claim") and not rest:
        raise BadComment(f"`{verb}` needs something after it")
    return Directive(verb, rest.replace("$", ""))


def set_convention(context: Context, text: str) -> None:
    name, _, value = (part.strip() for part in text.partition("="))
    if name not in CONVENTIONS:
        raise BadComment(f"the conventions are: {', '.join(CONVENTIONS)}")
    question, answers = CONVENTIONS[name]
    if value not in answers:
        raise BadComment(f"`{name}` is one of: {', '.join(answers)}")
    context.chosen[question] = answers[value]
    if answers[value] == "minimal":
        context.costs_from = 0
    if answers[value] == setting.EPISODIC:
        context.declared.add("undiscounted")


def declare(context: Context, text: str) -> None:
    symbols, _, kind = (part.strip() for part in text.rpartition(":"))
    names = [n for chain in parse(symbols).chains for n in names_in(*chain.members)[:]]
    names = [name for name in names if not any(name in other.sub + other.sup for other in names)]
    if kind not in KINDS or not names:
        raise BadComment(f"write `declare SYMBOL: KIND`, with one of: {', '.join(KINDS)}")
    for name in names:
        if kind in _SORTS:
            context.letters[name.text.lower()] = _SORTS[kind]
        elif kind == "discount":
            context.discount = name.text
        elif kind == "arbitrary":
            context.declared.add(spelled(name))
        elif kind == "policy":
            context.policy_letters.add(name.text)
        else:
            context.law_letters.add(name.text)
            for marked in (True, False):
                context.chosen[laws.question(Name(name.text, name.font), marked)] = _LAWS[kind]


def project_settings(file: str) -> list[Directive]:
    """The directives of the nearest bellcheck.toml, or of [tool.bellcheck] in a pyproject.toml."""
    for folder in Path(file).resolve().parents:
        for name in ("bellcheck.toml", "pyproject.toml"):
            if (folder / name).is_file():
                table = _table(folder / name)
                if table is not None:
                    return _directives(folder / name, table)
        if (folder / ".git").exists():
            break
    return []


def _table(path: Path) -> dict[str, object] | None:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as problem:
        raise BadComment(f"{path.name} cannot be read: {problem}") from None
    found: dict[str, object] | None = table
    return found if path.name == "bellcheck.toml" else table.get("tool", {}).get("bellcheck")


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
