"""Versions, credits and licences, for `--version` and the About box."""

from leukostation import __version__
from leukostation.classification.model_file import read_model
from leukostation.networks import resource
from leukostation.reporting.wording import NOT_A_DEVICE


def about() -> str:
    model = read_model(resource("classifier-reference.npz")).arrays["version"]
    credit = resource("credits.txt").read_text(encoding="utf-8").strip()
    return f"LeukoStation {__version__}, model {model}\n{NOT_A_DEVICE}\n\n{credit}"
