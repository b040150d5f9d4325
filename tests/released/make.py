"""Writes a sample of today's formats from the practice slide: `python -m tests.released.make`.

Run it when a format's version rises. Samples of earlier versions stay, and must go on opening.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from leukostation import Label, Pipeline, Store
from leukostation.cases import database, edits, signed_cells, transfer
from leukostation.cases.capture import capture
from leukostation.cases.intake import add_capture
from leukostation.cases.records import Laboratory
from leukostation.classification import model_file
from leukostation.classification.adapting import adapt
from leukostation.sources.practice import practice_field
from leukostation.sources.shots import Shot

HERE = Path(__file__).parent

with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch) / "cases") as store:
    pipeline, laboratory = Pipeline(), Laboratory(name="Sample laboratory", paper="Letter")
    case = store.new_case()
    edits.set_details(case, replace(case.details, specimen="SAMPLE-1", patient_name="Drawn, 王", age=40, total_wbc=7.5))
    for left in (0, 1500, 3000, 3400):
        add_capture(case, capture(Shot(practice_field(left, 900), f"{left}.jpg"), pipeline, case.scales))
    edits.confirm(case, list(case.cells))
    case.sign("First Signer", laboratory)
    case.amend("A cell was missed")
    edits.tally(case, Label.PLASMA_CELL)
    case.sign("Second Signer", laboratory)
    practice = store.new_case(practice=True)
    edits.tally(practice, Label.MONOCYTE)
    model = adapt(signed_cells.examples(store)).model
    model.save(HERE / f"adapted-{model_file.FORMAT}.npz")
    models = (store.add_asset("model", model.to_bytes()),)
    store.save_settings(replace(store.settings(), laboratory=laboratory, models=models, open_case=case.id))
    transfer.back_up(store, HERE / f"store-{database.FORMAT}.leuko")
