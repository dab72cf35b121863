"""Assignments to the table of meanings, and the groups and branches that take them back."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from bellcheck.documents.macros import Macro, Meaning, Table, Unset

# A group is looked for among the innermost few, so that a stray closer costs little.
_SEARCHED = 8


@dataclass
class _Group:
    """`hidden` has the meaning and level that each name had before the group assigned to it."""

    name: str
    doubt: str
    hidden: list[tuple[str, Meaning | None, int]] = field(default_factory=list)


@dataclass
class _Branch:
    """What one branch of an undecided conditional assigns, and which of that is global."""

    meanings: dict[str, Meaning | None] = field(default_factory=dict)
    lasting: set[str] = field(default_factory=set)


@dataclass
class _Fork:
    before: dict[str, Meaning | None] = field(default_factory=dict)
    branches: list[_Branch] = field(default_factory=lambda: [_Branch()])


class Scopes:
    """As in TeX, a name's level is the depth of the group that assigned it, or 0 if global."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._levels: dict[str, int] = {}
        self._groups: list[_Group] = []
        self._forks: list[_Fork] = []

    @property
    def depth(self) -> int:
        return len(self._groups)

    @property
    def innermost(self) -> str:
        return self._groups[-1].name if self._groups else ""

    def assign(self, name: str, meaning: Meaning, *, lasting: bool, doubt: str = "") -> None:
        level, old = 0 if lasting else self.depth, self.table.get(name)
        if level and self._levels.get(name, 0) != level:
            self._groups[-1].hidden.append((name, old, self._levels.get(name, 0)))
        if lasting and self._forks:
            self._forks[-1].branches[-1].lasting.add(name)
        if doubt and (meaning != old or (lasting and self._levels.get(name))):
            meaning = _either(name, [meaning, old], doubt)
        self._levels[name] = level
        self._set(name, meaning)

    def _set(self, name: str, meaning: Meaning | None) -> None:
        if self._forks:
            self._forks[-1].before.setdefault(name, self.table.get(name))
            self._forks[-1].branches[-1].meanings[name] = meaning
        self.put(name, meaning)

    def put(self, name: str, meaning: Meaning | None) -> None:
        """Change the table, whatever groups and branches are open."""
        if meaning is None:
            self.table.pop(name, None)
        else:
            self.table[name] = meaning

    def open(self, name: str, doubt: str = "") -> None:
        """With a `doubt`, it is not known whether the braces are a group at all."""
        self._groups.append(_Group(name, doubt))

    def close(self, name: str) -> None:
        """Close the innermost group of this name, and any left open inside it."""
        for depth in reversed(range(max(0, self.depth - _SEARCHED), self.depth)):
            if self._groups[depth].name == name:
                self.close_to(depth)
                return

    def next_cell(self) -> None:
        """Each cell of the innermost group, a table or an alignment, is a group of its own."""
        if self._groups and self._groups[-1].hidden:
            name = self.innermost
            self.close_to(self.depth - 1)
            self.open(name)

    def close_to(self, depth: int) -> None:
        while self.depth > depth:
            group = self._groups.pop()
            for name, meaning, level in reversed(group.hidden):
                if self._levels[name]:
                    inner = self.table.get(name)
                    self._levels[name] = level
                    self._set(name, meaning)
                    if group.doubt and inner:
                        self.assign(name, inner, lasting=False, doubt=group.doubt)

    def fork(self) -> None:
        """Start the first branch of a conditional that is not decided."""
        self._forks.append(_Fork())

    def next_branch(self) -> None:
        fork = self._forks[-1]
        for name in fork.branches[-1].meanings:
            self.put(name, fork.before[name])
        fork.branches.append(_Branch())

    def join(self, doubt: str) -> None:
        """End the last branch. A name on which the branches disagree is in doubt from here on."""
        fork = self._forks.pop()
        for name, before in fork.before.items():
            meanings = [branch.meanings.get(name, before) for branch in fork.branches]
            lasting = {name in branch.lasting for branch in fork.branches}
            agreed = len(set(meanings)) == 1 and (len(lasting) == 1 or not self._groups)
            self.put(name, before)
            self._set(name, meanings[0] if agreed else _either(name, meanings, doubt))
            if True in lasting:
                self._levels[name] = 0
                if self._forks:
                    self._forks[-1].branches[-1].lasting.add(name)


def _either(name: str, meanings: list[Meaning | None], doubt: str) -> Meaning:
    """One of the meanings, in doubt: the one that shows the most, so that no formula is lost."""

    def shown(meaning: Meaning | None) -> tuple[int, int]:
        body = meaning.body if isinstance(meaning, Macro) else ()
        return sum(text[0] == "#" for text in body), len(body)

    known = [meaning for meaning in meanings if meaning and not isinstance(meaning, Unset)]
    chosen = max(known, key=shown, default=Macro((name,), primitive=True))
    if isinstance(chosen, Macro) and None in meanings and not chosen.body:
        # It hides its arguments, which a package's command of this name may show.
        chosen = replace(chosen, body=tuple(f"#{n + 1}" for n in range(len(chosen.parameters))))
    return replace(chosen, doubt=doubt)
