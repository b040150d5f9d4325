"""How slow work tells a face how far it is: the face wraps the loop."""

from collections.abc import Iterable, Sequence
from typing import Protocol


class Progress(Protocol):
    def __call__[Item](self, items: Sequence[Item], title: str, /) -> Iterable[Item]: ...


def quietly[Item](items: Sequence[Item], title: str, /) -> Iterable[Item]:
    return items
