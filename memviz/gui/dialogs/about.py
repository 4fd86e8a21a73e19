"""What memviz is, which version, and whose work it carries."""

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QWidget

from memviz import __version__
from memviz.bundled import RESOURCES
from memviz.gui.dialogs.base import Dialog
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import button, label, text_sheet

# Only the installers carry other people's code, and so their notices.
NOTICES = RESOURCES / "THIRD-PARTY-NOTICES.txt"


class AboutDialog(Dialog):
    def __init__(self, lookups: JobQueue, parent: QWidget) -> None:
        super().__init__("About memviz", parent, width=60)
        self._notices = ""
        self._licences = button("Third-party licences", self._show_notices)
        self.headline.setText(f"memviz {__version__}")
        self.arrange(
            label(
                "See what your coding agents believe about a repository, and put it right.",
                wrap=True,
            ),
            label(
                f"MIT licence. Built on Qt {qVersion()}, which is used under the LGPL.",
                tone="dim",
                wrap=True,
            ),
            buttons=self.close_or(self._licences),
        )
        self._licences.hide()
        self.fetch(lookups, Job("Reading the licences", lambda _: _read_notices(), self._offer))

    def _offer(self, notices: str) -> None:
        self._notices = notices
        self._licences.setVisible(bool(notices))

    def _show_notices(self) -> None:
        dialog = Dialog("Third-party licences", self.parentWidget() or self, width=132)
        sheet = text_sheet("Licences", self._notices)
        dialog.arrange(sheet, buttons=dialog.close_or())
        dialog.keep_room_for(sheet, lines=36)
        self.accept()
        dialog.open()


def _read_notices() -> str:
    return NOTICES.read_text(encoding="utf-8") if NOTICES.is_file() else ""
