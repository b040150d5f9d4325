"""Accuracy, each type's recall, and the confusion matrix."""

from collections import Counter
from statistics import fmean

from leukostation.labels import Label

NOT_FOUND = "not found"


class Confusion:
    """Reactive lymphocytes count as lymphocytes, and a cell that was not found counts as wrong."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def add(self, truth: Label, said: Label | None) -> None:
        self.counts[truth.counted_as, said.counted_as if said else NOT_FOUND] += 1

    @property
    def rows(self) -> list[str]:
        return [label for label in Label if any(truth == label for truth, _ in self.counts)]

    @property
    def columns(self) -> list[str]:
        return [name for name in (*Label, NOT_FOUND) if any(name in pair for pair in self.counts)]

    def cells(self, truth: str) -> int:
        return sum(count for pair, count in self.counts.items() if pair[0] == truth)

    def recall(self, truth: str) -> float:
        return self.counts[truth, truth] / self.cells(truth)

    @property
    def accuracy(self) -> float:
        return sum(self.counts[label, label] for label in self.rows) / self.counts.total()

    @property
    def mean_recall(self) -> float:
        return fmean(map(self.recall, self.rows))

    def markdown(self) -> str:
        table = [["true \\ said", *(name if name == NOT_FOUND else name[:5] for name in self.columns), "recall"]]
        table += [
            [row, *(str(self.counts[row, column]) for column in self.columns), f"{self.recall(row):.1%}"]
            for row in self.rows
        ]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        table.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        return "\n".join(
            f"| {row[0]:<{widths[0]}} | " + " | ".join(map(str.rjust, row[1:], widths[1:], strict=True)) + " |"
            for row in table
        )

    def __str__(self) -> str:
        heading = f"Accuracy: {self.accuracy:.1%} of {self.counts.total()} cells\nMean recall: {self.mean_recall:.1%}"
        return f"{heading}\n\nConfusion matrix, with each type's recall:\n{self.markdown()}"
