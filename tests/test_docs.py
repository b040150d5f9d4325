import re
import shlex
from pathlib import Path

import pytest

from leukostation import Label
from leukostation.sources.practice import practice_field
from leukostation_ui.cli import main
from tests.making import drawn_crops, pdf_pages, saved, signed_case

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def workplace(qapp, tmp_path, monkeypatch, store, captures):
    monkeypatch.chdir(tmp_path)
    saved(practice_field(), tmp_path / "slide" / "1.jpg")
    signed_case(store, captures[:1])


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_python_examples(page):
    for example in examples(page, "python"):
        exec(example, {})
    assert "White cell differential count" in pdf_pages("count.pdf")[0]


def test_command_examples(tmp_path):
    for label, crops in drawn_crops(6, [Label.NEUTROPHIL, Label.LYMPHOCYTE]).items():
        for number, crop in enumerate(crops):
            saved(crop, tmp_path / "cells" / label / f"{number}.png")
    commands = "".join(examples("docs/command.md", "sh")).splitlines()
    assert [command for command in commands if main(shlex.split(command)[1:])] == []
    assert len(commands) > 10
