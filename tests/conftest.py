import os

import pytest
from hypothesis import settings

from leukostation import Pipeline, Store
from leukostation.cases.capture import Scales, capture
from leukostation.sources.practice import FIELD_SIZE, practice_field
from leukostation.sources.shots import Shot

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LEUKOSTATION_DATA", str(tmp_path / "data"))
    for cache in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(cache, str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline()


@pytest.fixture(scope="session")
def captures(pipeline):
    """Four drawn fields that do not overlap, passed off as real ones."""
    scales = Scales()
    return [capture(Shot(practice_field(2 * FIELD_SIZE[0] * n, 0), f"{n}.jpg"), pipeline, scales) for n in range(4)]


@pytest.fixture
def store():
    with Store() as opened:
        yield opened
