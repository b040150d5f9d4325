import pickle

import numpy as np
import pytest

from leukostation import Label, Pipeline, StationError
from leukostation.classification import load_classifier, perceptron
from leukostation.classification.adapting import Example, adapt
from leukostation.classification.correction import Correction
from leukostation.classification.model_file import Model, read_model
from leukostation.classification.view import network_view
from leukostation.evaluation.labelled_cells import central
from leukostation.labels import FIVE_TYPES
from leukostation.methods import PUBLISHED, SEGMENTERS
from leukostation.networks import resource
from leukostation.sources.practice import practice_field
from leukostation_ui.cli import main
from tests.making import drawn_crops, saved

TWO = (Label.NEUTROPHIL, Label.LYMPHOCYTE)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("labelled")
    for label, crops in drawn_crops(12, TWO).items():
        for number, crop in enumerate(crops):
            saved(crop, root / ("train" if number < 7 else "other") / f"{label.caption}s" / f"{number}.png")
    return root / "train", root / "other"


@pytest.mark.parametrize("segmenter", SEGMENTERS)
@pytest.mark.parametrize("classifier", PUBLISHED)
def test_any_segmenter_works_with_any_shipped_classifier(segmenter, classifier):
    findings = Pipeline(segmenter, classifier).analyze(practice_field(0, 0, (800, 600))).findings
    assert findings
    assert all(found.verdict.label in FIVE_TYPES and 0 < found.verdict.confidence <= 1 for found in findings)


def test_shipped_models_keep_to_their_sizes():
    def megabytes(*names):
        return sum(resource(name).stat().st_size for name in names) / 1e6

    assert megabytes(*(f"{name}.npz" for name in PUBLISHED)) <= 25
    assert megabytes("finder.onnx", "classifier.onnx", "classifier-reference.npz") <= 60


@pytest.mark.parametrize("classifier", PUBLISHED)
def test_train_then_evaluate(classifier, folders, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(perceptron, "FEWEST_UPDATES", 60)
    model, plot = str(tmp_path / "model"), tmp_path / "matrix.png"
    assert main(["train", str(folders[0]), "--classifier", classifier, "--out", model]) == 0
    assert main(["evaluate", str(folders[1]), "--model", model, "--plot", str(plot)]) == 0
    assert float(capsys.readouterr().out.split("Accuracy: ")[1].split("%")[0]) >= 80
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_class_with_too_few_pictures_is_named(tmp_path, capsys):
    for name in ("monocyte/1.png", *(f"blast/{n}.png" for n in range(3))):
        saved(practice_field(0, 0, (64, 64)), tmp_path / name)
    assert main(["train", str(tmp_path), "--classifier", "mlp", "--out", str(tmp_path / "model")]) == 1
    assert "monocyte has too few" in capsys.readouterr().err


@pytest.mark.parametrize(
    "contents",
    [
        b"",
        pickle.dumps({"a": 1}),
        Model("mlp", {"labels": np.array(["blast"])}).to_bytes(),
        Model("network", {}).to_bytes(),
    ],
    ids=["empty", "pickle", "mlp without weights", "network without weights"],
)
def test_a_damaged_model_is_named(tmp_path, contents):
    (tmp_path / "mine.npz").write_bytes(contents)
    with pytest.raises(StationError, match=r"mine\.npz is damaged"):
        load_classifier(model=tmp_path / "mine.npz")


def test_adapt_writes_a_model_that_analysis_names(folders, tmp_path, capsys, pipeline):
    assert main(["adapt", str(folders[0]), "--out", str(tmp_path / "lab")]) == 0
    assert "Right before" in capsys.readouterr().out
    assert Pipeline(model=tmp_path / "lab").classifier.version.startswith(pipeline.classifier.version + "+")


@pytest.fixture(scope="module")
def seen(pipeline):
    """What the classifier is given of each drawn cell."""

    def arguments(crop):
        found = pipeline.segmenter.segment(crop)
        return crop, central(found.shapes, crop), found.red_cell

    return {label: list(map(arguments, crops)) for label, crops in drawn_crops(10, (*TWO, Label.BLAST), 5000).items()}


def test_a_model_for_an_older_network_is_fitted_again_once(seen, tmp_path, monkeypatch):
    model = adapt([Example(*network_view(*cell), label) for label in TWO for cell in seen[label]]).model
    model.arrays.update(fitted_on=np.array("an older one"))
    fits, fitted = [], Correction.fitted
    monkeypatch.setattr(Correction, "fitted", lambda *arguments: fits.append(1) or fitted(*arguments))
    picture, shape, red_cell = seen[Label.LYMPHOCYTE][0]

    def verdicts():
        return load_classifier(model=model.to_bytes()).classify(picture, [shape], red_cell)

    first = verdicts()
    assert (verdicts(), len(fits)) == (first, 1)
    [cached] = (tmp_path / "cache").rglob("*.npz")
    cached.write_bytes(b"damaged")
    assert (verdicts(), len(fits)) == (first, 2)


@pytest.mark.parametrize("network_has_changed", [False, True])
def test_adapting_learns_a_laboratorys_habit_and_keeps_its_blasts(seen, network_has_changed):
    # This laboratory calls monocytes what the network calls lymphocytes, and has shown no blast.
    names = {Label.NEUTROPHIL: Label.NEUTROPHIL, Label.LYMPHOCYTE: Label.MONOCYTE}
    result = adapt([Example(*network_view(*cell), names[label]) for label in TWO for cell in seen[label][:8]] * 3)
    model = read_model(result.model.to_bytes())
    if network_has_changed:
        model.arrays.update(fitted_on=np.array("an older one"), weights=np.zeros((3, 3)))
    classifier = load_classifier(model=model.to_bytes())

    def said(cells):
        return [classifier.classify(picture, [shape], red_cell)[0] for picture, shape, red_cell in cells]

    assert all(verdict.label is Label.NEUTROPHIL for verdict in said(seen[Label.NEUTROPHIL][8:]))
    assert all(verdict.label is Label.BLAST for verdict in said(seen[Label.BLAST]))
    # Lymphocytes were not shown either, so a sure one is not overruled silently.
    assert all(verdict.label is Label.MONOCYTE or verdict.needs_review for verdict in said(seen[Label.LYMPHOCYTE][8:]))
