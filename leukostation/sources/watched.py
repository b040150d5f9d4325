"""A folder into which a camera maker's program saves pictures."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from leukostation.errors import StationError
from leukostation.sources.files import is_picture

# Size and time of the last change.
type Stamp = tuple[int, int]

# Seconds. After that, a file of the same name is a new picture.
LONGEST_PAUSE = 20


@dataclass(slots=True)
class _Arrival[Owner]:
    owner: Owner
    stamp: Stamp
    since: float


class WatchedFolder[Owner]:
    """Each new picture is handed out once, with whoever was the owner when it first appeared.

    Polled, because change notices are not delivered from network folders. Pictures that were
    there at the start are left alone; one saved over an old name is new.
    """

    def __init__(self, folder: Path, quiet_seconds: float = 0.7) -> None:
        self.folder, self._quiet_seconds = folder, quiet_seconds
        self._done = self._stamps()
        self._arriving: dict[str, _Arrival[Owner]] = {}
        self._unfinished: dict[str, _Arrival[Owner]] = {}

    def _stamps(self) -> dict[str, Stamp]:
        try:
            with os.scandir(self.folder) as entries:
                files = {entry.name: entry.stat() for entry in entries if is_picture(Path(entry.name))}
        except OSError as error:
            raise StationError(f"The watched folder cannot be read: {error.strerror}") from error
        return {name: (status.st_size, status.st_mtime_ns) for name, status in files.items()}

    def poll(self, owner: Owner) -> list[tuple[Path, Owner]]:
        """The pictures that have stopped growing, oldest first."""
        now, ready, stamps = time.monotonic(), [], self._stamps()
        self._arriving = {name: arrival for name, arrival in self._arriving.items() if name in stamps}
        self._unfinished = {
            name: half
            for name, half in self._unfinished.items()
            if name in stamps and stamps[name][0] >= half.stamp[0] and now - half.since < LONGEST_PAUSE
        }
        known = set(self._done.values())
        for name, stamp in stamps.items():
            # A renamed file keeps its size and time, and must not reach the next patient's case.
            if self._done.get(name) == stamp or (stamp in known and not self._is_twin(stamp, stamps)):
                self._done[name] = stamp
                continue
            first_half = self._unfinished.pop(name, None)
            arrival = self._arriving.setdefault(name, _Arrival(first_half.owner if first_half else owner, stamp, now))
            if arrival.stamp != stamp:
                arrival.stamp, arrival.since = stamp, now
            elif stamp[0] and now - arrival.since >= self._quiet_seconds:
                self._done[name] = stamp
                ready.append((stamp[1], self.folder / name, self._arriving.pop(name).owner))
        return [(path, its_owner) for _, path, its_owner in sorted(ready, key=lambda item: item[:2])]

    @property
    def is_receiving(self) -> bool:
        return any(arrival.stamp[0] for arrival in self._arriving.values())

    def _is_twin(self, stamp: Stamp, stamps: dict[str, Stamp]) -> bool:
        return any(done == stamp == stamps.get(name) for name, done in self._done.items())

    def unfinished(self, path: Path, owner: Owner) -> None:
        """The file was cut short: if its writer only paused, the rest still belongs to `owner`."""
        self._unfinished[path.name] = _Arrival(owner, self._done.get(path.name, (0, 0)), time.monotonic())
        if arrival := self._arriving.get(path.name):
            arrival.owner = owner
