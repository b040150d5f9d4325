"""`leukostation cases`."""

import json
from argparse import Namespace

from leukostation.cases import transfer
from leukostation.cases.case import Case
from leukostation.cases.store import Store
from leukostation.errors import StationError
from leukostation.reporting.tables import write_csv


def cases(options: Namespace) -> int:
    with Store() as store:
        match options.action:
            case "list":
                _list(store, options)
            case "export":
                _export(store, options)
            case "backup":
                transfer.back_up(store, options.file)
            case "restore":
                print(transfer.restore(store, options.file))
            case "cells":
                from leukostation.cases.signed_cells import export_labelled

                print(f"{export_labelled(store, options.folder)} cells written to {options.folder}")
    return 0


def _list(store: Store, options: Namespace) -> None:
    for case in store.search(options.text, state=options.state, since=options.since, until=options.until):
        details = case.details
        if options.json:
            facts = {"id": case.id, "created": case.created.isoformat(), "state": case.state, "practice": case.practice}
            print(
                json.dumps(facts | {key: getattr(details, key) for key in ("specimen", "patient_name", "patient_id")})
            )
        else:
            name = "(practice)" if case.practice else details.patient_name
            number = details.specimen or "(no number)"
            print(f"{case.id}  {case.created:%Y-%m-%d %H:%M}  {case.state:<9}{number:<17} {name}")


def _named(store: Store, name: str) -> Case:
    found = [listing.id for listing in store.with_specimen(name)]
    if len(found) > 1:
        raise StationError(
            f"{len(found)} cases have the specimen number {name}. Name one by its id: {', '.join(found)}"
        )
    return store.open_case(found[0] if found else name)


def _export(store: Store, options: Namespace) -> None:
    if not (options.pdf or options.csv or options.cells or options.file):
        raise StationError("say what to write: --pdf, --csv, --cells or --file")
    if len(options.cases) > 1 and (options.pdf or options.file):
        raise StationError("--pdf and --file take one case")
    for path, cells in ((options.csv, False), (options.cells, True)):
        if path:
            write_csv(
                (store.snapshot(_named(store, name), options.version) for name in options.cases), path, cells=cells
            )
    case = _named(store, options.cases[0])
    if options.pdf:
        from ..pdf import write_pdf

        write_pdf(store.snapshot(case, options.version), options.pdf, case.picture)
    if options.file:
        transfer.export_case(store, case.id, options.file)
