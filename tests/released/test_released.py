import shutil
from pathlib import Path

import pytest

from leukostation import Label, Pipeline, Store, differential
from leukostation.cases.pictures import field_key, patch_key
from leukostation.imaging import decoded
from leukostation.sources.practice import practice_field

HERE = Path(__file__).parent


def test_store_format_1_opens_whole(tmp_path):
    with Store(shutil.copy(HERE / "store-1.leuko", tmp_path)) as store:
        settings = store.settings()
        assert (settings.laboratory.name, settings.laboratory.paper) == ("Sample laboratory", "Letter")
        assert [(each.state, each.practice) for each in store.search()] == [("open", True), ("signed", False)]
        case = store.open_case(settings.open_case)
        assert (case.details.patient_name, case.details.total_wbc, case.locked) == ("Drawn, 王", 7.5, True)
        assert [(each.name, each.reason) for each in case.signatures] == [
            ("First Signer", ""),
            ("Second Signer", "A cell was missed"),
        ]
        first, second = (differential(store.snapshot(case, version)) for version in (1, 2))
        assert (first.white_cells, second.white_cells, second["plasma_cell"].count) == (13, 14, 1)
        assert (len(case.fields), len(case.cells), len(store.audit(case.id))) == (4, 19, 10)
        keys = [*map(field_key, case.fields), *(patch_key(cell.id) for cell in case.cells.values() if cell.shape)]
        assert all(decoded(case.picture(key)).std() > 10 for key in keys)
        assert store.asset(settings.models[0]) == (HERE / "adapted-1.npz").read_bytes()


@pytest.mark.parametrize("name", ["adapted-1.npz"])
def test_an_adapted_model_opens_and_types_cells(name):
    findings = Pipeline(model=HERE / name).analyze(practice_field(0, 900)).findings
    assert {Label.NEUTROPHIL, Label.MONOCYTE} <= {found.verdict.label for found in findings}
