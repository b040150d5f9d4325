"""A folder with one subfolder for each label, as `train`, `adapt` and `evaluate` take it."""

from pathlib import Path

from leukostation.errors import StationError
from leukostation.labels import Label, label_named
from leukostation.sources.files import files_in, is_picture


def labelled_files(folder: Path) -> list[tuple[Path, Label]]:
    if not folder.is_dir():
        raise StationError(f"{folder} is not a folder")
    files: list[tuple[Path, Label]] = []
    for inner in sorted(folder.iterdir()):
        if not inner.is_dir() or inner.name.startswith((".", "__")):
            continue
        if (label := label_named(inner.name)) is None:
            raise StationError(f'the folder "{inner.name}" is not named after a label; use {", ".join(Label)}')
        files += [(path, label) for path in files_in(inner) if is_picture(path)]
    if not files:
        raise StationError(f"{folder} has no pictures in subfolders named after labels, such as neutrophil")
    return files
