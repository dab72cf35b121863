"""The graph of what rests on what, laid out like a transit map, with one row for each theorem.

A lemma has a line that runs past the rows of all that cite it. No two labels share a row, so none
can overlap at any width.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True)
class Track:
    """Where a lemma's line meets a row."""

    lane: int
    colour: int
    comes_in: bool
    goes_on: bool
    is_own: bool
    is_cited: bool


@dataclass(frozen=True)
class Row:
    name: str
    tracks: tuple[Track, ...]

    @property
    def first_stop(self) -> int:
        return min(track.lane for track in self.tracks if track.is_own or track.is_cited)


def lay_out_graph(cites: Mapping[str, Sequence[str]]) -> list[Row]:
    """`cites` has the theorems in order, each with its lemmas. Those with no link are left out."""
    users = {name: [user for user in cites if name in cites[user]] for name in cites}
    names = [name for name in cites if users[name] or any(each in cites for each in cites[name])]
    place = {name: row for row, name in enumerate(names)}
    stops = {name: [place[each] for each in (name, *users[name])] for name in names if users[name]}
    spans = {name: range(min(rows), max(rows) + 1) for name, rows in stops.items()}
    lanes: dict[str, int] = {}
    for name in sorted(spans, key=lambda name: spans[name][0]):
        taken = {lane for other, lane in lanes.items() if spans[other][-1] >= spans[name][0]}
        lanes[name] = next(lane for lane in count() if lane not in taken)

    def row_of(name: str) -> Row:
        row = place[name]
        tracks = (
            Track(
                lanes[lemma],
                colour,
                row > span[0],
                row < span[-1],
                lemma == name,
                lemma in cites[name],
            )
            for colour, (lemma, span) in enumerate(spans.items())
            if row in span
        )
        return Row(name, tuple(tracks))

    return list(map(row_of, names))
