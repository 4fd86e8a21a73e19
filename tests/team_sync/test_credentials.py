"""A remote on loopback that demands a password."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memviz.actions.remotes import add_remote, set_token
from tests.repository import files_below
from tests.team import sync

PASSWORD = "open sesame"


class GitOverHttp(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        if given.partition(b":")[2] != PASSWORD.encode():
            self.answer(401, ['WWW-Authenticate: Basic realm="hub"'], b"")
            return
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "member",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.check_output(
            ["git", "http-backend"], input=body, env=os.environ | request
        )
        headers, _, content = output.partition(b"\r\n\r\n")
        self.answer(200, headers.decode().splitlines(), content)

    def do_POST(self):
        self.do_GET()

    def answer(self, status, headers, content):
        self.send_response(status)
        for header in (*headers, f"Content-Length: {len(content)}"):
            self.send_header(*header.split(": ", 1))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def device(hub, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.folder = hub.path.parent
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        device = hub.clone("north", join=False)
        add_remote(device.memory, "team", f"http://127.0.0.1:{server.server_port}/hub.git")
        device.add("Vans", "Vans leave at noon.")
        yield device
        server.shutdown()
        thread.join()


@pytest.mark.posix
def test_with_no_password_it_fails_and_asks_nobody(device, tmp_path, monkeypatch):
    asker = tmp_path / "ask"
    asker.write_text(f'#!/bin/sh\ntouch "{asker}ed"\n')
    asker.chmod(0o755)
    for name in "GIT_ASKPASS", "SSH_ASKPASS":
        monkeypatch.setenv(name, str(asker))
    device.git("config", "--global", "core.askPass", str(asker))
    (failure,) = device.sync().failures
    assert (failure.wants_token, "wants a password or token" in failure.message) == (True, True)
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_the_users_credential_helper_is_used(device, scope):
    helper = f"!f() {{ echo username=member; echo password={PASSWORD}; }}; f"
    device.git("config", scope, "credential.helper", helper)
    assert sync(device).sent == 1


def test_a_token_is_used_and_written_nowhere_in_the_clone(hub, device):
    set_token(device.memory, "team", "a wrong one")
    (failure,) = device.sync().failures
    assert (failure.wants_token, "refused the token" in failure.message) == (True, True)
    set_token(device.memory, "team", PASSWORD)
    assert sync(device).sent == 1
    assert b"Vans leave" in hub.everything()
    assert not any(PASSWORD.encode() in data for data in files_below(device.root).values())
