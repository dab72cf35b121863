"""Figures against their targets, as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


@dataclass(frozen=True)
class Figure:
    """`value` should be at most `target`, or with `least` at least that."""

    what: str
    measured: str
    value: float
    target: float
    least: bool = False
    unit: str = "×"

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.least else self.value <= self.target

    def row(self) -> list[str]:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.2f}"
        target = f"{'at least' if self.least else 'at most'} {self.target:,g}{self.unit}"
        met = "met" if self.met else "**missed**"
        return [self.what, self.measured, value + self.unit, target, met]


def report(figures: Sequence[Figure]) -> int:
    """Print the table. The result is an exit status: 1 if a target was missed."""
    header = ["What", "Measured", "Figure", "Target", "Result"]
    print(markdown_table(header, (figure.row() for figure in figures)))
    return int(not all(figure.met for figure in figures))
