"""Who changed what, and when."""

from typing import TYPE_CHECKING

from ..widgets import Dialog, table

if TYPE_CHECKING:
    from ..window import Window


class AuditDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Audit trail")
        trail = window.station.store.audit(window.station.case.id)
        self.table = table(
            ("When", "Who", "What"), [(f"{e.time:%Y-%m-%d %H:%M:%S}", e.who, e.what) for e in reversed(trail)]
        )
        self.lay_out(self.table, grow=self.table)
        self.resize(860, 520)
