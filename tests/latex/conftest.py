"""A one-line picture of a tree, so that a test reads as a formula beside its meaning.

Operators are in capitals, words in quotes, and silent brackets are «». A step's number follows
its sign.
"""

import pytest

from bellcheck.latex import parse, syntax
from bellcheck.latex.lexicon import CLOSERS


def listed(nodes):
    return ", ".join(map(picture, nodes))


def scripts(node):
    below = f"_{{{listed(node.sub)}}}" if node.sub else ""
    above = f"^{{{listed(node.sup)}}}" if node.sup else ""
    return "'" * getattr(node, "primes", 0) + below + above


def picture(node):
    match node:
        case None:
            return "none"
        case syntax.Numeral(text) | syntax.Mark(text):
            return text
        case syntax.Name(text, font, accent):
            styles = "".join(f"{style}:" for style in (accent, font) if style not in ("", "text"))
            return styles + (f'"{text}"' if font == "text" else text) + scripts(node)
        case syntax.Operator(kind):
            return f"<{kind.upper()}>" + scripts(node)
        case syntax.Bracket(kind, items, given, params, versus):
            parts = {" given ": given, "; ": params, " versus ": versus}
            inside = listed(items) + "".join(k + listed(v) for k, v in parts.items() if v)
            opener, closer = "«»" if node.silent else (kind, node.closer or CLOSERS[kind])
            return opener + inside + closer + scripts(node)
        case syntax.Dots():
            return "…"
        case syntax.Product(factors):
            return " ".join(map(picture, factors))
        case syntax.Sum(terms, signs):
            signed = (f"{sign} {picture(term)}" for sign, term in zip(signs, terms, strict=True))
            return " ".join(signed).removeprefix("+ ")
        case syntax.Relation((first, *rest), signs, when):
            tail = "".join(f" {s} {picture(m)}" for s, m in zip(signs, rest, strict=True))
            return picture(first) + tail + (f" when {listed(when)}" if when else "")
        case syntax.Unparsed():
            return "UNPARSED"
        case syntax.Matrix(rows) | syntax.Cases(rows):
            return f"{type(node).__name__}({' / '.join(map(listed, rows))})"
    fields = [value for name, value in vars(node).items() if name != "span"]
    inside = "; ".join(listed(one) if isinstance(one, tuple) else picture(one) for one in fields)
    return f"{type(node).__name__}({inside})"


def chain_picture(chain):
    first, *rest = ["^"] * chain.continues + [picture(member) for member in chain.members]
    steps = zip(chain.links, rest, strict=True)
    text = first + "".join(f" {link.sign}{link.step or ''} {member}" for link, member in steps)
    if chain.sides or chain.side_word:
        text += f" [{chain.side_word}: {listed(chain.sides)}]"
    return f"{chain.joint}: {text}" if chain.joint else text


@pytest.fixture
def read():
    return lambda text: " // ".join(map(chain_picture, parse(text).chains))
