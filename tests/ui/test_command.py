import csv
import json
import subprocess
import sys

import pytest

from leukostation import Details
from leukostation.cases.records import Laboratory
from leukostation.sources.practice import practice_field
from leukostation_ui.cli import main
from leukostation_ui.pdf import write_pdf
from tests.making import pdf_pages, saved, signed_case, tallied

CELL_KEYS = "box outline label stage confidence needs_review major_axis minor_axis size_percent count at_edge repeat"


def test_analyze_with_no_display(tmp_path, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    saved(practice_field(), tmp_path / "a" / "1.jpg")
    (tmp_path / "a" / "2.jpg").write_text("notes")
    (tmp_path / "a" / "3.mp4").write_text("notes")
    command = [
        sys.executable,
        "-m",
        "leukostation_ui",
        "analyze",
        "./a",
        "a/1.jpg",
        "--json",
        "--csv",
        "d.csv",
        "--pdf",
        "d.pdf",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    first, bad, video, again = map(json.loads, run.stdout.splitlines())
    assert (run.returncode, first["image"], first["width"], first["height"]) == (1, "./a/1.jpg", 1280, 800)
    assert list(first["cells"][0]) == CELL_KEYS.split()
    assert "not a picture" in bad["error"] and "not a video" in video["error"]
    assert "Traceback" not in run.stderr
    assert [cell["repeat"] for cell in again["cells"]] == [not cell["at_edge"] for cell in first["cells"]]
    neutrophils = sum(cell["label"] == "neutrophil" and not cell["at_edge"] for cell in first["cells"])
    with (tmp_path / "d.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["count"] == str(neutrophils)
    (page,) = pdf_pages(tmp_path / "d.pdf")
    assert f"Neutrophils {neutrophils} " in page and "PRELIMINARY" in page


def test_an_unwritable_export_is_named_and_the_count_is_still_printed(tmp_path, capsys):
    picture = saved(practice_field(), tmp_path / "1.jpg")
    assert main(["analyze", str(picture), "--csv", str(tmp_path / "missing" / "d.csv")]) == 1
    printed = capsys.readouterr()
    assert "Neutrophils" in printed.out
    assert "cannot be written: No such file or directory" in printed.err


def test_stored_cases_are_listed_and_exported(qapp, store, captures, tmp_path, capsys):
    case = signed_case(store, captures, specimen="S/9")
    assert main(["cases", "list", "s/9", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["state"] == "signed"
    assert main(["cases", "export", "S/9", "--pdf", str(tmp_path / "r.pdf"), "--cells", str(tmp_path / "c.csv")]) == 0
    assert "Signed by A. Signer" in pdf_pages(tmp_path / "r.pdf")[0]
    assert len((tmp_path / "c.csv").read_text().splitlines()) == 1 + len(case.cells)
    assert main(["cases", "export", "unknown", "--csv", str(tmp_path / "d.csv")]) == 1


def test_version(capsys, pipeline):
    assert main(["--version"]) == 0
    assert pipeline.classifier.version in capsys.readouterr().out


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_page_names_the_specimen_and_the_first_is_enough(qapp, tmp_path, paper):
    details = Details("<b>7</b>", "José &amp; =1+1", comment="A long comment.\n" * 90, total_wbc=12.0)
    write_pdf(tallied(details, Laboratory(paper=paper), neutrophil=70, blast=30), tmp_path / "r.pdf")
    pages = pdf_pages(tmp_path / "r.pdf")
    assert len(pages) > 1
    assert all("Specimen <b>7</b> · José &amp; =1+1" in page for page in pages)
    for needed in ("Blasts seen: 30", "Neutrophils 70 70.0 60.0–78.8 8.40 H 2.00–7.00", "not signed"):
        assert needed in pages[0]
