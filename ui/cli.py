"""The `leukostation` command: its arguments, and its errors as plain messages."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from datetime import date
from importlib import import_module
from pathlib import Path

from leukostation.errors import StationError
from leukostation.methods import CLASSIFIERS, PUBLISHED, SEGMENTERS

QT_LIBRARIES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 fonts-noto-core fonts-noto-cjk"
)
# Each subcommand is the function of that name in this module of `commands`.
_MODULES = {"analyze": "analyze", "train": "models", "adapt": "models", "evaluate": "models", "cases": "cases"}


def _method_options(parser: ArgumentParser) -> None:
    parser.add_argument("--segmenter", choices=SEGMENTERS, default="network")
    parser.add_argument("--classifier", choices=CLASSIFIERS, help="default: network, or the one that --model holds")
    parser.add_argument("--model", type=Path, metavar="FILE", help="a file written by train or adapt")


def _case_commands(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    listing = actions.add_parser("list", help="list stored cases, newest first")
    listing.add_argument("text", nargs="?", default="", help="part of a specimen number, name or patient ID")
    listing.add_argument("--state", choices=("open", "signed", "amending"))
    for limit in ("--since", "--until"):
        listing.add_argument(limit, type=date.fromisoformat, metavar="YYYY-MM-DD")
    listing.add_argument("--json", action="store_true", help="one JSON object a line")
    export = actions.add_parser("export", help="write reports or a case file")
    export.add_argument("cases", nargs="+", metavar="CASE", help="a specimen number or a case's id")
    export.add_argument("--version", type=int, help="an earlier signed version")
    outputs = {
        "--pdf": "the report",
        "--csv": "the differentials",
        "--cells": "one row a cell",
        "--file": "the whole case",
    }
    for option, what in outputs.items():
        export.add_argument(option, type=Path, metavar="FILE", help=what)
    actions.add_parser("backup", help="write every case and the settings to one file").add_argument("file", type=Path)
    actions.add_parser("restore", help="add the cases of a backup or a case file").add_argument("file", type=Path)
    actions.add_parser("cells", help="write signed cells as a labelled folder").add_argument("folder", type=Path)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "leukostation",
        description="White-cell differential counts from a microscope camera. "
        "With no command, `leukostation [PATH...]` opens the window.",
        epilog="Not a certified medical device. It makes no diagnosis.",
    )
    parser.add_argument("--version", action="store_true", help="show versions, credits and licences")
    commands = parser.add_subparsers(dest="command")
    analyze = commands.add_parser("analyze", help="find, type and count the white cells in pictures, folders or videos")
    analyze.add_argument("paths", nargs="+", metavar="PATH")
    analyze.add_argument("--json", action="store_true", help="one JSON object a line, one for each picture")
    analyze.add_argument("--csv", type=Path, metavar="FILE", help="the differential of all PATHs, unreviewed")
    analyze.add_argument("--pdf", type=Path, metavar="FILE", help="the same as a report")
    analyze.add_argument("--specimen", default="", help="the specimen number to print on them")
    _method_options(analyze)
    train = commands.add_parser("train", help="fit one of the published classifiers to labelled cells")
    train.add_argument("--classifier", choices=PUBLISHED, required=True)
    train.add_argument("--window", type=int, choices=(57, 47), default=57, help="pixels, for the 2012 methods")
    adapt = commands.add_parser("adapt", help="fit the network to one laboratory's labelled cells")
    evaluate = commands.add_parser("evaluate", help="score a method on labelled cells")
    _method_options(evaluate)
    evaluate.add_argument("--plot", type=Path, metavar="FILE", help="draw the confusion matrix as a PNG")
    for command in (train, adapt, evaluate):
        command.add_argument("folder", type=Path, metavar="FOLDER", help="one subfolder of pictures for each label")
    for command in (train, adapt):
        command.add_argument("--out", type=Path, metavar="FILE", required=True)
    _case_commands(commands.add_parser("cases", help="list, export, back up and restore stored cases"))
    return parser


def _run(arguments: Sequence[str]) -> int:
    # A mistyped command gets the usage, not a window.
    is_command = arguments and (arguments[0] in _MODULES or arguments[0].startswith("-"))
    if not is_command and not (arguments and arguments[0].isalpha() and not os.path.exists(arguments[0])):
        from .app import run_window

        return run_window(arguments)
    options: Namespace = _parser().parse_args(arguments)
    if options.command is None:
        from leukostation.about import about

        print(about())
        return 0
    module = import_module(f".commands.{_MODULES[options.command]}", __package__)
    return int(getattr(module, options.command)(options))


def main(arguments: Sequence[str] | None = None) -> int:
    # A name that the terminal cannot show must not stop a count.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except StationError as error:
        print(f"leukostation: {error}", file=sys.stderr)
    except ImportError as error:
        if "cannot open shared object" not in str(error):
            raise
        print(f"leukostation: {error}\nInstall Qt's libraries: sudo apt-get install {QT_LIBRARIES}", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 1
