"""Tokens -> the tree of one member. Whatever does not fit raises `UnreadableError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bellcheck.latex import syntax, tables
from bellcheck.latex.brackets import paired
from bellcheck.latex.lexicon import DETERMINANTS, MATRICES
from bellcheck.latex.syntax import Bracket, Misprint, Name, Node, Operator, Relation, Span
from bellcheck.latex.tokens import (
    MAX_DEPTH,
    SCRIPTS,
    TOO_DEEP,
    Kind,
    Token,
    Tokens,
    UnreadableError,
    conditions,
    extent,
    has,
    is_atom,
    split,
    trimmed,
    visible,
)
from bellcheck.latex.trees import last_primed

Nodes = tuple[Node, ...]
_SIMPLE = (Kind.NAME, Kind.NUMBER)


class Reader:
    """Reads tokens whose outermost brackets are already paired."""

    def __init__(self, misprints: list[Misprint]) -> None:
        self._misprints = misprints
        self._depth = 0

    def member(self, tokens: Tokens) -> Node:
        """One node; a list with commas is a silent bracket."""
        if not visible(tokens):
            raise UnreadableError("an expression is missing")
        return _as_one(self.items(visible(tokens)), extent(tokens))

    def items(self, tokens: Tokens, *, script: bool = False) -> Nodes:
        """A list outside brackets. A bar conditions the item before it on all that follows."""
        bars = {token for index, token in enumerate(tokens) if conditions(tokens, index)}
        if not bars:
            return self._list(tokens, script=script)
        sections = split(tokens, bars.__contains__)
        if len(bars) > 1 or bars.pop().text != "|":
            raise UnreadableError("a bar has no partner")
        before, given = (self._list(part, script=script) for part in sections)
        if not (before and given):
            raise UnreadableError("a bar has nothing on one side")
        span = before[-1].span[0], extent(tokens)[1]
        return (*before[:-1], syntax.Conditioned(before[-1], given, span=span))

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def _inner(self, tokens: Tokens) -> Node:
        return self.member(paired(tokens, self._misprints))

    def _list(self, tokens: Tokens, *, script: bool = False) -> Nodes:
        nodes: list[Node] = []
        for part in tables.list_items(tokens, self._misprints, stacked=script):
            previous = nodes[-1] if nodes else None
            if isinstance(previous, Relation) and part[0].role == "forall" and part[1:]:
                nodes[-1] = self._qualified(previous, part[1:])
            else:
                nodes.append(self._item(part, script=script))
        return tuple(nodes)

    def _qualified(self, relation: Relation, tokens: Tokens) -> Relation:
        with self._deeper():
            when = (*relation.when, self._item(tokens, script=False))
        return replace(relation, when=when, span=(relation.span[0], extent(tokens)[1]))

    def _item(self, tokens: Tokens, *, script: bool) -> Node:
        if tokens[0].kind in _SIMPLE and is_atom(tokens):
            return self._scripted(self._atom(tokens[0]), tokens)
        related = False
        for index, token in enumerate(tokens[:-1]):
            qualifies = token.kind is Kind.LEAD and token.role != "or"
            if related and qualifies and tokens[index - 1].kind is not Kind.RELATION:
                head = self._relation(tokens[:index], script=False)
                assert isinstance(head, Relation)
                return self._qualified(head, tokens[index + 1 :])
            related |= token.kind is Kind.RELATION
        return self._relation(tokens, script=script)

    def _relation(self, tokens: Tokens, *, script: bool) -> Node:
        span = extent(tokens)
        if len(tokens) == 1 and (lone := _lone_name(tokens[0], script=script)):
            return lone
        signs = tuple(token.text for token in tokens if token.kind is Kind.RELATION)
        if not signs:
            return self._sum(tokens)
        parts = split(tokens, lambda token: token.kind is Kind.RELATION)
        if script and signs in ((":",), ("=", ":")):
            first, last = (
                self._sum(part) if part else syntax.Dots(span=span) for part in parts[-2:]
            )
            if len(signs) == 1:
                return syntax.Slice(first, last, span=span)
            steps = syntax.Slice(first, last, span=(first.span[0], span[1]))
            return Relation((self._sum(parts[0]), steps), ("=",), span=span)
        # A script may leave out what is compared: y_{<t}.
        open_left = [Name("·", span=(span[0], span[0]))] if script and not parts[0] else []
        members = (*open_left, *map(self._sum, parts[len(open_left) :]))
        return Relation(members, signs, span=span)

    def _sum(self, tokens: Tokens) -> Node:
        if not tokens:
            raise UnreadableError("an expression is missing")
        signs: list[Token] = []
        terms: list[list[Token]] = []
        wants_operand, before = False, tokens[0]
        for token in tokens:
            if token.kind is Kind.SIGN and not wants_operand:
                signs.append(token)
                terms.append([])
            elif terms:
                terms[-1].append(token)
            else:
                start = extent(tokens)[0]
                signs.append(Token(Kind.SIGN, "+", start, start))
                terms.append([token])
            if token.kind not in SCRIPTS:
                # ℙ may be a kernel, and the others end an operand.
                times = token.text == "*" and before.kind is Kind.NUMBER
                ends, before = token.text in ("Pr", "!", "*") and not times, token
                wants_operand = token.kind in (Kind.SIGN, Kind.OPERATOR, Kind.MARK) and not ends
        nodes = tuple(map(self._product, terms))
        if len(nodes) == 1 and signs[0].text == "+":
            return nodes[0]
        spans = tuple((sign.start, sign.end) for sign in signs)
        return syntax.Sum(nodes, tuple(sign.text for sign in signs), spans, span=extent(tokens))

    def _product(self, tokens: Tokens) -> Node:
        if not tokens:
            raise UnreadableError("a sign has nothing after it")
        factors: list[Node] = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            end = index + 1
            while end < len(tokens) and tokens[end].kind in SCRIPTS:
                end += 1
            if token.kind is Kind.SIGN:
                if token.text == "+" and factors and isinstance(factors[-1], Operator):
                    raise UnreadableError("an operator has nothing to act on")
                with self._deeper():
                    negated = self._sum(tokens[index:])
                factors.append(_as_factor(negated, negated.span) if factors else negated)
                break
            if token.kind is Kind.BAR:
                factors = [self._evaluated(factors, tokens, index, end)]
            elif token.kind in (Kind.MARK, Kind.PERIOD):
                _add_mark(factors, tokens, index, end)
            elif derivative := self._derivative(token):
                if end > index + 1:
                    whole = syntax.Product(tuple(derivative), span=extent([token]))
                    derivative = [self._scripted(_as_factor(whole, whole.span), tokens[index:end])]
                factors += derivative
            else:
                if token.kind is Kind.NUMBER and index and tokens[index - 1].kind is Kind.NUMBER:
                    raise UnreadableError("two numbers stand side by side")
                factors.append(self._scripted(self._atom(token), tokens[index:end]))
            index = end
        if len(factors) == 1:
            return factors[0]
        return syntax.Product(tuple(factors), span=extent(tokens))

    def _evaluated(self, factors: list[Node], tokens: Tokens, index: int, end: int) -> Node:
        if not factors or [token.kind for token in tokens[index + 1 : end]] != [Kind.SUB]:
            raise UnreadableError("a bar has no partner")
        if sum(token.kind is Kind.BAR for token in tokens[:index]) > 2:
            raise UnreadableError("one product has too many evaluation bars")
        body = factors[0]
        if len(factors) > 1:
            body = syntax.Product(tuple(factors), span=extent(tokens[:index]))
        return syntax.Evaluated(body, self._script(tokens[end - 1].body), span=extent(tokens[:end]))

    def _derivative(self, token: Token) -> list[Node]:
        """∂f/∂x, df/dx and δf/δx as a gradient; nothing for any other token."""
        if token.kind is not Kind.FRACTION:
            return []
        above, below = visible(token.body), visible(token.second)
        if not above or len(below) < 2 or below[0].text not in ("∂", "d", "δ"):
            return []
        if above[0].text == below[0].text == "∂" and _is_a_square(above[1:2]):
            return self._second_derivative(token, above[2:], below[1:])
        if above[0].text != below[0].text or any(one.kind in SCRIPTS for one in above[1:2]):
            return []
        variable = paired(below[1:], [])
        named = variable and variable[0].kind in (Kind.NAME, Kind.GROUP)
        if not named or not (is_atom(variable) or below[0].text == "∂"):
            return []
        with self._deeper():
            sub = (self._inner(below[1:]),)
            nodes: list[Node] = [Operator("grad", sub, span=(token.start, token.end))]
            if above[1:]:
                nodes.append(Bracket("(", (self._inner(above[1:]),), span=extent(above[1:])))
        return nodes

    def _second_derivative(self, token: Token, operand: Tokens, below: Tokens) -> list[Node]:
        """∂²f/∂x² and ∂²f/∂x∂y."""
        span, variables = extent([token]), split(below, lambda one: one.text == "∂")
        if len(variables) == 1 and _is_a_square(below[-1:]):
            variables = [list(below[:-1])] * 2
        if len(variables) != 2 or not all(variables):
            return []
        with self._deeper():
            nodes: list[Node] = [Operator("grad", (self._inner(v),), span=span) for v in variables]
            if operand:
                nodes.append(Bracket("(", (self._inner(operand),), span=extent(operand)))
        return nodes

    def _atom(self, token: Token) -> Node:
        span = token.start, token.end
        match token.kind:
            case Kind.NAME:
                return Name(token.text, token.font, token.accent, span=span)
            case Kind.NUMBER:
                return syntax.Numeral(token.text, span=span)
            case Kind.OPERATOR if token.text != "arg":
                return Operator(token.text, span=span)
            case Kind.LEAD if token.role in ("forall", "exists"):
                return Operator(token.role, span=span)
            case Kind.WORDS | Kind.LEAD | Kind.OPERATOR:
                return Name(token.text, "text", token.accent, span=span)
            case Kind.DOTS:
                return syntax.Dots(span=span)
            case Kind.BAD:
                raise UnreadableError(token.text)
        with self._deeper():
            return self._compound(token, span)

    def _compound(self, token: Token, span: Span) -> Node:
        match token.kind:
            case Kind.FENCE:
                return self._bracket(token.text, token.body, span, token.role)
            case Kind.GROUP:
                return _as_factor(self._inner(token.body), span)
            case Kind.FRACTION:
                return syntax.Ratio(self._inner(token.body), self._inner(token.second), span=span)
            case Kind.ROOT:
                degree = self._inner(token.second) if token.second else None
                return syntax.Root(self._inner(token.body), degree, span=span)
            case Kind.TABLE:
                return self._table(token, span, "")
        raise UnreadableError("a script or prime has nothing before it")

    def _bracket(self, kind: str, tokens: Tokens, span: Span, closer: str = "") -> Node:
        content = trimmed(tokens)
        if len(content) == 1 and tables.is_layout(content[0]) and kind in "([{":
            return self._table(content[0], span, kind)
        row = visible(content)
        if kind in "([" and row[1:] and all(token.kind is Kind.NUMBER for token in row):
            return syntax.Matrix((tuple(map(self._atom, row)),), span=span)  # [0.6 \quad 0.4]
        sections: dict[str, list[Token]] = {"": []}
        current = ""
        for index, token in enumerate(tokens):
            if conditions(tokens, index):
                if token.text in sections or "‖" in sections:
                    raise UnreadableError("a bar has no partner")
                current = token.text
                sections[current] = []
            elif token.kind is Kind.COMMA and token.text == ";" and ";" not in sections:
                current = ";"
                sections[current] = []
            else:
                sections[current].append(token)
        if len(sections) > 1 and not all(visible(part) for part in sections.values()):
            raise UnreadableError("a bar or semicolon has nothing on one side")
        items, given, params, versus = (
            self._list(sections.get(sign, ())) for sign in ("", "|", ";", "‖")
        )
        return Bracket(kind, items, given, params, versus, closer=closer, span=span)

    def _table(self, table: Token, span: Span, fence: str) -> Node:
        """An environment as an operand; `fence` is the bracket drawn around it, if any."""
        if tables.is_cases(table) or (fence == "{" and not tables.is_one_cell(table)):
            rows = tuple(
                (self.member(value), self.member(condition) if condition else None)
                for value, condition in tables.case_rows(table, self._misprints)
            )
            return syntax.Cases(rows, span=span)
        if tables.is_one_cell(table):
            body = paired(tables.unwrapped(table.body), self._misprints)
            if kind := fence or (MATRICES | DETERMINANTS).get(table.text, ""):
                return self._bracket(kind, body, span)
            return _as_factor(self.member(trimmed(body)), span)
        matrix = syntax.Matrix(
            tuple(tuple(map(self._inner, row)) for row in tables.cells(table)), span=span
        )
        if table.text in DETERMINANTS:
            return Bracket(DETERMINANTS[table.text], (matrix,), span=span)
        return matrix

    def _script(self, tokens: Tokens) -> Nodes:
        if len(tokens) == 1 and tokens[0].kind in _SIMPLE:
            return (self._atom(tokens[0]),)  # Most scripts are one symbol.
        with self._deeper():
            return self.items(paired(tokens, self._misprints), script=True)

    def _scripted(self, node: Node, tokens: Tokens) -> Node:
        """The node with its scripts, which are `tokens[1:]`."""
        if len(tokens) > 8:
            raise UnreadableError("one symbol has too many scripts")
        for count, token in enumerate(tokens[1:], 2):
            span = extent(tokens[:count])
            marks, body = _primes_apart(token)
            if marks and isinstance(node, Operator) and node.kind == "E":
                if (law := last_primed(node.sub, marks)) is None:
                    raise UnreadableError("a prime on an expectation is not read")
                node = replace(node, sub=law)
            elif marks:
                if not isinstance(node, Name | Bracket):
                    node = Bracket("(", (node,), silent=True)
                node = replace(node, primes=node.primes + marks)
            items = self._script(body) if body else ()
            node = _with_script(node, items, token, span) if items else replace(node, span=span)
        return node


def _is_a_square(tokens: Tokens) -> bool:
    return any(one.kind is Kind.SUP and [x.text for x in one.body] == ["2"] for one in tokens)


def _primes_apart(script: Token) -> tuple[int, list[Token]]:
    """How many primes the script puts on its base, and the rest of it."""
    if script.kind is Kind.PRIME:
        return len(script.text), []
    body = visible(script.body) if not has(script.body, Kind.ROW) else script.body
    if script.kind is Kind.SUB:
        return 0, body
    if body and body[0].kind is Kind.SUP and len(body) == 1:
        body = body[0].body
    primes = 0
    for index, token in enumerate(body):
        if token.kind is Kind.PRIME:
            primes += len(token.text)
        elif token.text != "*":
            stars = [one for one in body[:index] if one.kind is not Kind.PRIME]
            return primes, stars + body[index:]
    return primes, [token for token in body if token.kind is not Kind.PRIME]


def _with_script(node: Node, items: Nodes, script: Token, span: Span) -> Node:
    below = script.kind is Kind.SUB
    if below and isinstance(node, syntax.Numeral) and node.text == "1":
        node = Name("1")
    elif below and isinstance(node, Name) and node.text == "∂":
        node = Operator("grad")
    if not below and isinstance(node, syntax.Numeral | syntax.Ratio | syntax.Root | syntax.Matrix):
        exponent = _as_one(items, (items[0].span[0], items[-1].span[1]))
        return syntax.Raised(node, exponent, span=span)
    if not isinstance(node, Name | Operator | Bracket) or (node.sub if below else node.sup):
        node = Bracket("(", (node,), silent=True)
    return replace(node, sub=items, span=span) if below else replace(node, sup=items, span=span)


def _lone_name(token: Token, *, script: bool) -> Name | None:
    """A sign or an operator's word that stands alone is a name: π(·|s), θ^-, R_max."""
    span = token.start, token.end
    if token.text == ":":
        return Name("·", span=span)
    if token.kind is Kind.RELATION and token.text in "←→":  # An action in a grid.
        return Name(f"arrow at {token.start}", "text", span=span)
    if token.kind in (Kind.MARK, Kind.PERIOD, Kind.SIGN):
        return Name(token.text.replace(".", "·"), span=span)
    if script and token.kind is Kind.OPERATOR and token.text in ("max", "min", "exp", "log"):
        return Name(token.role or token.text, "text", span=span)
    if script and token.kind is Kind.OPERATOR and token.text == "E":
        return Name("E", token.font, span=span)
    return None


def _add_mark(factors: list[Node], tokens: Tokens, index: int, end: int) -> None:
    token = tokens[index]
    span = token.start, token.end
    last = factors[-1] if factors else None
    following = tokens[end] if end < len(tokens) else None
    if end > index + 1:
        raise UnreadableError(f"the sign '{token.text}' has a script")
    if token.text == "*" and isinstance(last, Name) and not last.sup:
        # In plain text the optimal value is typed V*(s).
        applied = following and following.kind is Kind.FENCE and following.start == token.end
        if not following or (applied and last.span[1] == token.start and last.text in "VQvqπ"):
            star = (Name("*", span=span),)
            factors[-1] = replace(last, sup=star, span=(last.span[0], token.end))
            return
    if token.text == "*" and (last is None or last == Name("*")):
        factors.append(Name("*", span=span))
    elif last is None or (isinstance(last, syntax.Mark) and last.sign != "!"):
        raise UnreadableError(f"the sign '{token.text}' has nothing before it")
    elif following is None and token.text != "!":
        raise UnreadableError(f"the sign '{token.text}' has nothing after it")
    else:
        factors.append(syntax.Mark("·" if token.text in "*." else token.text, span=span))


def _as_one(items: Nodes, span: Span) -> Node:
    if not items:
        raise UnreadableError("an expression is missing")
    return items[0] if len(items) == 1 else Bracket("(", items, silent=True, span=span)


def _as_factor(node: Node, span: Span) -> Node:
    if isinstance(node, syntax.Sum | syntax.Product | Relation | syntax.Conditioned):
        return Bracket("(", (node,), silent=True, span=span)
    return replace(node, span=span)
