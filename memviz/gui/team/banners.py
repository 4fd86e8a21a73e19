"""Strips above the page: a failed team sync, its notices, held changes, an offer to join."""

from PySide6.QtWidgets import QWidget

from memviz.gui.banners import strip
from memviz.gui.parts import button, column
from memviz.gui.team import wording
from memviz.gui.team.control import Teamwork
from memviz.gui.widgets import Slot


class TeamBanners(QWidget):
    def __init__(self, team: Teamwork) -> None:
        super().__init__()
        self._team = team
        self.failure, self.notice, self.held, self.offer = Slot(), Slot(), Slot(), Slot()
        self.setLayout(column(self.failure, self.notice, self.held, self.offer, spacing=0))
        team.changed.connect(self._follow)

    def _follow(self) -> None:
        team = self._team
        self.failure.fill(tuple(team.runs.failures), self._failure)
        self.notice.fill(tuple(team.runs.unread), self._notice)
        self.held.fill(team.holding and wording.held(team.holding), self._held)
        self.offer.fill(team.state.invitation, self._offer)

    def _failure(self) -> QWidget:
        team = self._team
        first, *rest = sorted(team.runs.failures, key=lambda failure: not failure.wants_token)
        text = first.message if first.remote else f"The team sync failed. {first.message}"
        token = button("Give a token…", lambda: team.ask_for_token(first.remote), look="primary")
        overview = team.state.overview
        url = overview.team.remotes.get(first.remote, "") if overview else ""
        return strip(
            text + f" And {len(rest):,} more." * bool(rest),
            *[token] * (first.wants_token and (not url or url.startswith("http"))),
            button("Try again", team.try_again),
            button("Remotes…", team.remotes.trigger),
            button("Dismiss", team.runs.dismiss_failures),
            failure=True,
        )

    def _notice(self) -> QWidget:
        first, *rest = self._team.runs.unread
        more = [button(f"Show all {len(rest) + 1:,}", self._team.mode.trigger)] if rest else []
        return strip(first, *more, button("Dismiss", self._team.runs.dismiss_notices))

    def _held(self) -> QWidget:
        team = self._team
        return strip(
            wording.held(team.holding),
            button("Review…", team.review.trigger, look="primary"),
            button("Not now", lambda: team.put_off(*team.holding)),
        )

    def _offer(self) -> QWidget:
        team, remote = self._team, self._team.state.invitation
        assert remote, "the slot is filled only then"
        offer = strip(
            f"Your team shares its agents' memory on {remote.name}. Join to take part.",
            button("Join…", team.join.trigger, look="primary"),
            button("No thanks", team.decline),
        )
        offer.setProperty("calm", True)
        return offer
