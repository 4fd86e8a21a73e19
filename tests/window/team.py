"""Windows on the devices of a team."""

import os
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from unittest import mock

from memviz.actions.team_overview import team_overview
from tests.team_sync.test_credentials import GitOverHttp


def open_on(launch, device, **options):
    with mock.patch.dict(os.environ, MEMVIZ_HOME=str(device.home)):
        return launch(device.root, **options)


@contextmanager
def behind_a_password(hub):
    """The hub's URL."""
    with (
        mock.patch.dict(os.environ, no_proxy="127.0.0.1"),
        ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server,
    ):
        server.folder = hub.path.parent
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/hub.git"
        finally:
            server.shutdown()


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
