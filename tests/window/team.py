"""Windows on the devices of a team."""

import os
from unittest import mock

from memviz.actions.team_overview import team_overview


def open_on(launch, device, **options):
    with mock.patch.dict(os.environ, MEMVIZ_HOME=str(device.home)):
        return launch(device.root, **options)


def sync_button(user):
    return user.buttons(user.window.topbar)["Sync"]


def said(user):
    return user.window.status.message.text()


def banners(user):
    return user.reads(user.window.team_banners)


def titles(changes):
    return [(row.title, row.detail.partition(" · ")[0]) for row in changes.list.rows]


def status_of(device, other):
    return next(m.status for m in team_overview(device.open()).members if m.key == other.key)
