"""The main window: it puts the panes together and connects them."""

from collections.abc import Mapping, Set
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from memviz.gui.agents.activity import ActivityPanel
from memviz.gui.agents.feed import Feed
from memviz.gui.agents.preview import Preview
from memviz.gui.agents.status import AgentStatus
from memviz.gui.banners import Banners
from memviz.gui.commands import Commands
from memviz.gui.conflicts.inbox import Inbox
from memviz.gui.daily import Daily
from memviz.gui.dialogs.drafts import DraftDialog
from memviz.gui.dialogs.export import export_action
from memviz.gui.edits import Deed, WindowStep
from memviz.gui.endpoint import Endpoint
from memviz.gui.entry_table import EntryTable
from memviz.gui.graph.pane import GraphPane
from memviz.gui.graph.places import Place
from memviz.gui.health.page import HealthPage
from memviz.gui.importing.banner import ImportBanner
from memviz.gui.importing.control import Importing
from memviz.gui.importing.offer import WriteBackBanner
from memviz.gui.inspector.panel import Inspector
from memviz.gui.jobs import JobQueue
from memviz.gui.lifetimes.conversations import ConversationsPane
from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.menus import Menus
from memviz.gui.parts import box, column, icon, make_action
from memviz.gui.preferences import Preferences
from memviz.gui.review.pane import ReviewPane
from memviz.gui.session import Page, Session
from memviz.gui.side import Side
from memviz.gui.sidebar import Sidebar
from memviz.gui.statusbar import StatusBar
from memviz.gui.sync.control import Sync
from memviz.gui.sync.indicators import SyncAge, SyncBanner, SyncButton
from memviz.gui.tabbing import move_focus
from memviz.gui.team.banners import TeamBanners
from memviz.gui.team.control import Teamwork
from memviz.gui.topbar import TopBar
from memviz.gui.upkeep import Upkeep
from memviz.gui.welcome import Welcome
from memviz.gui.widgets import Stack
from memviz.model.entry import EntryId
from memviz.model.text import count_entries

FULL_SIZE = QSize(1440, 900)

_HOUR_MS = 3_600_000


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, *, serve: bool, syncs: bool = True) -> None:
        """Without `syncs`, it syncs, backs up and reaches remotes only on request."""
        super().__init__()
        self._preferences = preferences
        self._closing = False
        self._places: Mapping[EntryId, Place] = {}
        self._sought: object = None
        self.health: HealthPage | None = None
        """Its plots take long to build, so it waits until it is first opened."""
        self.session = session = Session(self)
        self.commands = commands = Commands(session, self)
        self.keeping = keeping = Keeping(session, commands, self)
        self.upkeep = Upkeep(session, commands, self)
        self.daily = Daily(session, self, unasked=syncs)
        self.sync = sync = Sync(session, commands, self, unasked=syncs)
        self.team = Teamwork(session, commands, sync, self)
        self.importing = importing = Importing(session, commands.edits, self)
        self.endpoint = Endpoint(session, self, serve=serve)
        self.menus = menus = Menus(self, session, commands, keeping, preferences)
        self.layouts = JobQueue(self)
        self.feed = Feed(session, self)
        self.preview = Preview(session, self)

        buttons = {"New": commands.new, "Validate": self.upkeep.validate}
        self.topbar = TopBar(session, menus.repositories, buttons, SyncButton(sync))
        self.sidebar = Sidebar(session)
        self.graph = GraphPane(self.layouts)
        self.list = EntryTable(session, Page.LIST)
        self.review = ReviewPane(session, commands, keeping)
        self.inbox = Inbox(session, commands)
        self.trash = EntryTable(session, Page.TRASH)
        self.conversations = ConversationsPane(session, commands, keeping)
        self.welcome = Welcome(
            session, sync.pending, importing, new=commands.new, choose=menus.choose, demo=menus.demo
        )
        self.inspector = Inspector(session, commands, keeping, self.feed)
        self.side = Side(session, commands, self.inspector, self.preview)
        self.activity = ActivityPanel(session, self.feed, self.endpoint.connect_agent)
        self.agents = AgentStatus(session, self.endpoint, self.feed, self.activity.toggle)
        self.banners = Banners(session, commands, self.upkeep)
        self.imported = ImportBanner(session, commands, importing)
        self.behind = WriteBackBanner(session, commands)
        self.team_banners = TeamBanners(self.team)
        queues = session.jobs, sync.jobs, sync.team.chores, importing.jobs, self.layouts
        self.status = StatusBar(session, queues, commands.undo, SyncAge(sync), self.agents)
        self._pages: dict[Page, QWidget] = {
            Page.GRAPH: self.graph,
            Page.LIST: self.list,
            Page.REVIEW: self.review,
            Page.CONFLICTS: self.inbox,
            Page.TRASH: self.trash,
            Page.CONVERSATIONS: self.conversations,
        }
        briefing = make_action(self, "Preview the &Briefing", self.preview.show_briefing, "Ctrl+B")
        replay = make_action(self, "Repla&y the Graph", self._replay, "Ctrl+Shift+R")
        menus.build(
            self.upkeep,
            self.topbar.search.take_focus,
            [replay, None, *self.graph.menu_items],
            self.review.later,
            [self.activity.toggle, briefing, None, *self.endpoint.menu_items],
            sync.menu_items,
            self.team.menu_items,
            [importing.choose, importing.describe, export_action(session, self, self.graph)],
        )
        self._arrange()
        self._connect()
        self._show_page()

    @property
    def idle(self) -> bool:
        queues = (
            self.session.jobs,
            self.session.lookups,
            self.session.sieve.jobs,
            self.layouts,
            self.sync,
        )
        settled = not self.health or self.health.idle
        return settled and all(queue.idle for queue in (*queues, self.importing.jobs))

    def closeEvent(self, event: QCloseEvent) -> None:
        self._closing = not all(job.cancellable for job in self.session.jobs.jobs)
        if self._closing:
            event.ignore()
            self.status.say("Finishing your changes before closing…")
            return
        for editor in self.findChildren(DraftDialog):
            if editor.isVisible() and editor.has_draft:
                event.ignore()
                editor.leave(self._close_without_draft)
                return
        self._preferences.save("geometry", self.saveGeometry())
        self._preferences.save("activity", self.activity.toggle.isChecked())
        if self.side.isVisible():
            self._preferences.save("panes", self._splitter.saveState())
        self.endpoint.close()
        self.daily.close()
        self.sync.close()
        self.importing.close()
        self.layouts.close()
        if self.health:
            self.health.stop()
        self.session.close()
        event.accept()

    def focusNextPrevChild(self, forward: bool, /) -> bool:
        return move_focus(self, forward=forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.importing.drop(paths)

    def _resume_closing(self) -> None:
        if self._closing:
            self.close()

    def _stay_open(self) -> None:
        """A change was refused on the way out, which the user must get to see."""
        self._closing = False

    def _close_without_draft(self) -> None:
        for editor in self.findChildren(DraftDialog):
            editor.hide()
        self.close()

    def _arrange(self) -> None:
        self._stack = Stack()
        for page in self.welcome, *self._pages.values():
            self._stack.addWidget(page)
        self._stack.turn_to(self.welcome)
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        centre = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        centre.addWidget(self._stack)
        centre.addWidget(self.activity)
        centre.setStretchFactor(0, 1)
        centre.setSizes([560, 190])
        self.activity.toggle.setChecked(self._preferences.flag("activity"))
        for pane in self.sidebar, centre, self.side:
            self._splitter.addWidget(pane)
        self._splitter.setStretchFactor(1, 1)
        banners = self.banners, SyncBanner(self.sync), self.team_banners, self.imported, self.behind
        layout = column(self.topbar, *banners, self._splitter, spacing=0)
        layout.setStretchFactor(self._splitter, 1)
        self.setCentralWidget(box(layout))
        self.setStatusBar(self.status)
        self.setWindowIcon(icon("memviz"))
        self.setAcceptDrops(True)
        self.graph.canvas.setAcceptDrops(False)
        # The margin leaves room for the window's frame.
        self.resize(FULL_SIZE.boundedTo(self.screen().availableSize() - QSize(8, 40)))
        self._splitter.setSizes([210, 848, 380])
        self.restoreGeometry(self._preferences.state("geometry"))
        self._splitter.restoreState(self._preferences.state("panes"))

    def _connect(self) -> None:
        session, commands, graph = self.session, self.commands, self.graph
        session.opened.connect(graph.set_places)
        session.opened.connect(self._note_places)
        session.opened.connect(lambda: self._preferences.add_recent(session.folder))
        session.updated.connect(lambda: graph.set_entries(session.entries, session.edges))
        session.narrowed.connect(self._light_graph)
        self.preview.changed.connect(self._light_graph)
        self.feed.touched.connect(graph.pulse)
        self.activity.chosen.connect(self._select)
        self.activity.opened.connect(self._open_proposal)
        session.selection_changed.connect(lambda: graph.set_selection(session.selection))
        session.status_changed.connect(self._show_page)
        session.page_changed.connect(self._show_page)
        session.clock.changed.connect(self._show_page)
        session.jobs.changed.connect(self._resume_closing)
        session.jobs.failed.connect(self._stay_open)
        graph.selected.connect(session.select)
        graph.places_changed.connect(session.save_places)
        graph.places_changed.connect(self._note_places)
        graph.dragged.connect(self._note_drag)
        graph.unpinned.connect(self._note_unpinning)
        graph.activated.connect(commands.correct.trigger)
        self.list.opened.connect(commands.correct.trigger)
        graph.conflict_chosen.connect(commands.open_conflict)
        for page in graph, self.list, self.review, self.trash, self.conversations:
            page.menu_requested.connect(self.menus.pop_up)
        self.topbar.search.left.connect(self._enter_results)
        commands.revealed.connect(self._reveal)
        commands.successor = self._successor
        commands.in_turn = self._in_turn
        commands.edits.performed.connect(self.status.say_undoable)
        commands.edits.reverted.connect(self.status.say)
        self.upkeep.told.connect(self.status.say)
        self.keeping.told.connect(self.status.say)
        self.daily.told.connect(self.status.say)
        self.daily.jobs.failed.connect(self.banners.report)
        self.sync.told.connect(self.status.say)
        self.importing.told.connect(self.status.say)
        self.importing.jobs.failed.connect(self.banners.report)
        self.team.chores.jobs.failed.connect(self.banners.report)
        commands.write_back.told.connect(self.status.say)
        self.endpoint.told.connect(self.status.say)
        self.upkeep.validated.connect(self.status.say_validated)
        # Entries expire with no file changing.
        clock = QTimer(self, interval=_HOUR_MS)
        clock.timeout.connect(session.refresh)
        clock.start()

    @property
    def _page(self) -> QWidget:
        return self._pages.get(self.session.page) or self.health or self._build_health()

    def _build_health(self) -> HealthPage:
        self.health = health = HealthPage(self.session, self.commands)
        health.replay.follow_places(self._places)
        self._stack.addWidget(health)
        health.menu_requested.connect(self.menus.pop_up)
        health.connect_requested.connect(self.endpoint.connect_agent.trigger)
        health.turned.connect(self._show_side)
        return health

    def _replay(self) -> None:
        self.session.turn_to(Page.HEALTH)
        if self.health:
            self.health.show_replay()

    def _note_places(self, places: Mapping[EntryId, Place]) -> None:
        self._places = places
        if self.health:
            self.health.replay.follow_places(places)

    def _note_drag(self, before: Mapping[EntryId, Place], after: Mapping[EntryId, Place]) -> None:
        self.commands.edits.note(
            Deed("Move", "Moved", count_entries(len(after))),
            WindowStep(partial(self.graph.put_back, before), partial(self.graph.put_back, after)),
        )

    def _note_unpinning(self, places: Mapping[EntryId, Place]) -> None:
        self.commands.edits.note(
            Deed("Unpin", "Unpinned", count_entries(len(places))),
            WindowStep(partial(self.graph.put_back, places), partial(self.graph.unpin, places)),
        )

    def _show_page(self) -> None:
        session = self.session
        waiting = session.proposed and session.page is Page.CONFLICTS
        talking = session.ready and session.page is Page.CONVERSATIONS
        filled = bool(session.entries or session.on_page or waiting or talking)
        page = self._page if filled else self.welcome
        self.setWindowTitle("memviz" if session.blank else f"{session.folder.name} – memviz")
        anything = session.trash or session.proposed or session.clock.conversations
        self.sidebar.setVisible(bool(filled or anything))
        if page is not self._stack.currentWidget():
            typing = self.topbar.search.hasFocus() and self._stack.currentWidget() is self.health
            self._stack.turn_to(page)
            if not (self.sidebar.hasFocus() or typing):
                page.setFocus()
            for entry in session.selection[:1]:
                self._reveal(entry)
        self._show_side()

    def _show_side(self) -> None:
        page = self._stack.currentWidget()
        inspected = page.inspected if isinstance(page, HealthPage) else self.session.page.inspected
        self.side.setVisible(page is not self.welcome and inspected)

    def _light_graph(self) -> None:
        preview = self.preview
        self.graph.set_matches(preview.matches, preview.activation, preview.related)
        # Only a new search may move the view. Every change to the memory comes here too.
        sought = self.session.narrowing, bool(preview.reply) and preview.question
        if sought != self._sought and not self.session.sieve.busy:
            self._sought = sought
            self.graph.reveal_matches()

    def _select(self, entries: list[EntryId]) -> None:
        self.session.select(entries)
        for entry in self.session.selection[:1]:
            self._reveal(entry)

    def _open_proposal(self, entries: list[EntryId]) -> None:
        """An entry that is only proposed is on no page that could select it."""
        for served in filter(None, map(self.session.proposed.get, entries[:1])):
            self.commands.open_conflict(*(conflict.id for conflict in served.conflicts))

    def _reveal(self, entry: str) -> None:
        page = self._pages.get(self.session.page)
        if isinstance(page, GraphPane | EntryTable):
            page.reveal(EntryId(entry))

    def _in_turn(self) -> bool:
        page = self._page
        return (
            page.listing.figure is not None if isinstance(page, HealthPage) else page is self.review
        )

    def _successor(self, leaving: Set[EntryId]) -> EntryId | None:
        page = self._page
        ordered = EntryTable | ReviewPane | HealthPage
        return page.successor(leaving) if isinstance(page, ordered) else None

    def _enter_results(self) -> None:
        session = self.session
        self._page.setFocus()
        if (
            session.narrowing
            and session.page in (Page.GRAPH, Page.LIST)
            and session.matches.isdisjoint(session.selection)
            and (best := session.narrowing.best(session.shown))
        ):
            self.commands.go_to(best.id)
        self.side.show_selection()


def _dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
