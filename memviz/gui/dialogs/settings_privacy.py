"""The page of Settings for private entries."""

from PySide6.QtWidgets import QLayout, QWidget

from memviz.gui.dialogs.keys import KeyDialog
from memviz.gui.dialogs.settings_pages import Controls
from memviz.gui.parts import button, column, label, row
from memviz.gui.session import Session


def privacy_page(controls: Controls, session: Session, dialog: QWidget) -> QLayout:
    def note(text: str) -> QWidget:
        return label(text, tone="dim", wrap=True)

    return column(
        note("Private entries are encrypted. This is for every repository on this computer."),
        controls.switch("private_for_agents", "Let agents read private entries"),
        note("What an agent reads goes to its model’s provider. No agent can change one."),
        note("Nobody can read private entries without their key, and no backup holds it."),
        row(
            button("Export the key…", lambda: KeyDialog(session, dialog, export=True).open()),
            button("Import the key…", lambda: KeyDialog(session, dialog, export=False).open()),
            None,
        ),
        spacing=12,
    )
