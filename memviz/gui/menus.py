"""The menu bar, and the actions that belong to the window rather than to its entries."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu

from memviz.actions.demo import build_demo
from memviz.gui.commands import Commands
from memviz.gui.dialogs.about import AboutDialog
from memviz.gui.facets import Narrowing
from memviz.gui.jobs import Job
from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.palette import PALETTE_KEY, Palette
from memviz.gui.parts import literal, make_action
from memviz.gui.preferences import Preferences
from memviz.gui.session import Page, Session
from memviz.gui.shortcuts import SHEET_KEY, ShortcutsDialog
from memviz.gui.theme import theme
from memviz.gui.topbar import SEARCH_KEY
from memviz.gui.upkeep import Upkeep


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        commands: Commands,
        keeping: Keeping,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._commands = commands
        self._keeping = keeping
        self._preferences = preferences
        self.choose = make_action(
            self, "&Open Repository…", self._choose, QKeySequence.StandardKey.Open, picture="folder"
        )
        self.demo = make_action(self, "Open the &Demo", self._open_demo)
        self.repositories = QMenu("Open &Recent", window)
        self.repositories.aboutToShow.connect(self._list_recent)
        self._list_recent()
        self._pages = {
            page: make_action(
                self,
                "C&onversations" if page is Page.CONVERSATIONS else f"&{page.capitalize()}",
                partial(session.turn_to, page),
                f"Ctrl+{n}",
                picture=page,
            )
            for n, page in enumerate(Page, 1)
        }

    def build(
        self,
        upkeep: Upkeep,
        search: Callable[[], None],
        graph: Sequence[QAction | QMenu | None],
        later: QAction,
        agents: Sequence[QAction | None],
        sync: Sequence[QAction],
        team: Sequence[QAction | None],
        exchange: Sequence[QAction],
    ) -> None:
        commands, session, window = self._commands, self._session, self._window
        keeping = self._keeping
        quit_action = make_action(self, "&Quit", window.close, "Ctrl+Q")
        find = make_action(self, "&Search", search, SEARCH_KEY, "Ctrl+F", "/", picture="search")
        clear = make_action(
            self, "C&lear Filters", lambda: session.narrow(Narrowing()), "Ctrl+Shift+K"
        )
        about = make_action(
            self, "&About memviz", lambda: AboutDialog(session.lookups, window).open()
        )
        palette = make_action(
            self, "&Commands…", lambda: Palette(window).open(), PALETTE_KEY, "Ctrl+Shift+P"
        )
        shortcuts = make_action(
            self, "&Keyboard Shortcuts", lambda: ShortcutsDialog(window).open(), SHEET_KEY, "Ctrl+/"
        )
        menus: dict[str, Sequence[QAction | QMenu | None]] = {
            "&File": (
                self.choose,
                self.repositories,
                self.demo,
                None,
                *exchange,
                None,
                upkeep.settings,
                None,
                quit_action,
            ),
            "&Edit": (commands.undo, commands.redo, None, find, clear),
            "&View": (*self._pages.values(), None, *graph, None, self._themes()),
            "E&ntry": (
                commands.new,
                None,
                *commands.for_selection,
                None,
                *keeping.for_selection,
                later,
            ),
            "&Memory": (
                *sync,
                None,
                upkeep.validate,
                commands.consolidate,
                keeping.consolidate,
                None,
                upkeep.check,
                upkeep.recover,
                None,
                upkeep.back_up,
                upkeep.backups,
            ),
            "&Team": team,
            "&Agents": (*agents, None, keeping.end),
            "&Help": (palette, shortcuts, None, about),
        }
        for name, items in menus.items():
            menu = window.menuBar().addMenu(name)
            for item in items:
                if isinstance(item, QMenu):
                    menu.addMenu(item)
                elif item:
                    menu.addAction(item)
                else:
                    menu.addSeparator()

    def pop_up(self, position: QPoint) -> None:
        """The context menu for whatever is selected."""
        commands = self._commands
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        actions = *self._keeping.for_selection, *commands.for_selection
        menu.addActions([a for a in actions if a.isEnabled()] or [commands.new])
        menu.popup(position)

    def _themes(self) -> QMenu:
        menu = QMenu("The&me", self._window)
        group = QActionGroup(menu)
        for choice in "system", "light", "dark":
            action = make_action(menu, f"&{choice.capitalize()}", partial(self._use_theme, choice))
            action.setCheckable(True)
            action.setChecked(choice == theme().choice)
            menu.addAction(group.addAction(action))
        return menu

    def _use_theme(self, choice: str) -> None:
        theme().choose(choice)
        self._preferences.save("theme", choice)

    def _list_recent(self) -> None:
        menu = self.repositories
        menu.clear()
        for folder in self._preferences.recent:
            text = f"{literal(folder.name)}\t{literal(str(folder.parent))}"
            menu.addAction(make_action(menu, text, partial(self._session.open, folder)))
        menu.addSeparator()
        menu.addAction(make_action(menu, "Another Repository…", self._choose, picture="folder"))

    def _choose(self) -> None:
        dialog = QFileDialog(self._window, "Open a repository", str(self._session.folder.parent))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda path: self._session.open(Path(path)))
        dialog.open()

    def _open_demo(self) -> None:
        self._session.jobs.start(
            Job("Building the demo", lambda _: build_demo(None), self._session.open)
        )
