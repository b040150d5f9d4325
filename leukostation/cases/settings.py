"""A station's own choices. They live in the store, so that a backup holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from leukostation.cases.records import Laboratory

# By label, or by stage for the stages that a person can set.
DEFAULT_KEYS = {
    "neutrophil": "N",
    "band": "D",
    "lymphocyte": "L",
    "monocyte": "M",
    "eosinophil": "E",
    "basophil": "B",
    "reactive_lymphocyte": "R",
    "plasma_cell": "P",
    "immature_granulocyte": "I",
    "blast": "T",
    "nrbc": "C",
    "smudge": "S",
    "platelet": "G",
    "artefact": "X",
}


@dataclass(frozen=True, slots=True)
class Settings:
    laboratory: Laboratory = field(default_factory=Laboratory)
    operator: str = ""
    target: int = 100
    sounds: bool = True
    theme: Literal["system", "light", "dark"] = "system"
    keys: Mapping[str, str] = field(default_factory=DEFAULT_KEYS.copy)
    camera: str = ""
    watched_folder: str = ""
    # By camera name; absent means the highest.
    resolutions: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    # Micrometres a pixel, by `calibration_key`.
    calibrations: Mapping[str, float] = field(default_factory=dict)
    # The key of the stored adapted model that is in use, and of those accepted before it.
    models: tuple[str, ...] = ()
    open_case: str = ""


def calibration_key(camera: str, width: int, height: int) -> str:
    return f"{camera} {width}x{height}"
