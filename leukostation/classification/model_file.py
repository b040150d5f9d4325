"""A model on disk: a NumPy .npz of plain arrays. No pickle is ever loaded."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np

from leukostation.errors import StationError
from leukostation.imaging import Array
from leukostation.saving import replacing

FORMAT = 1


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    classifier: str
    arrays: dict[str, Array]
    source: str = "the model"

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name in sorted(self.arrays):
            digest.update(self.arrays[name].tobytes())
        return digest.hexdigest()[:8]

    def to_bytes(self) -> bytes:
        file = BytesIO()
        np.savez_compressed(file, allow_pickle=False, format=FORMAT, classifier=self.classifier, **self.arrays)
        return file.getvalue()

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.to_bytes())


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Whatever goes wrong while a model is opened and tried means that its file is unusable."""
    try:
        yield
    except StationError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise StationError(f"the model file {source} cannot be opened: {error.strerror}") from error
    except Exception as error:
        raise StationError(f"{source} is damaged, or is not a model written by train or adapt") from error


def read_model(source: Path | bytes) -> Model:
    """From a file, or from a file's contents as the store keeps them."""
    name = str(source) if isinstance(source, Path) else "the laboratory's model"
    with reading(name), source.open("rb") if isinstance(source, Path) else BytesIO(source) as file:
        arrays = dict(np.load(file, allow_pickle=False))
        if int(arrays.pop("format")) > FORMAT:
            raise StationError(f"{name} was written by a newer LeukoStation; upgrade to use it")
        return Model(str(arrays.pop("classifier")), arrays, name)
