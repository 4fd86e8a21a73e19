"""A tiny ONNX model that knows a few synonyms, and a stand-in for the hub that serves it."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from memviz.actions.settings import set_settings

MEANINGS = (
    "car automobile",
    "doctor physician",
    "money cash",
    "timeout deadline",
    "weather rain",
)


def _number(value):
    low, rest = value & 127, value >> 7
    return bytes([low | 128]) + _number(rest) if rest else bytes([low])


def _message(*fields):
    """Protocol buffers, from pairs of a field's number and its value."""
    data = b""
    for number, value in fields:
        if isinstance(value, int):
            data += _number(number << 3) + _number(value)
        else:
            value = value.encode() if isinstance(value, str) else value
            data += _number(number << 3 | 2) + _number(len(value)) + value
    return data


def _port(name, element):
    return _message((1, name), (2, _message((1, _message((1, element))))))


def write_model(folder, meanings=MEANINGS):
    """Each word is the axis of its meaning, and any other word is nothing."""
    axes = {word: axis for axis, words in enumerate(meanings) for word in words.split()}
    vocabulary = {word: at for at, word in enumerate(["[UNK]", *axes])}
    table = np.zeros((len(vocabulary), len(meanings)), np.float32)
    for word, axis in axes.items():
        table[vocabulary[word], axis] = 1
    rows, width = table.shape
    graph = _message(
        (1, _message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))),
        (2, "tiny"),
        (5, _message((1, rows), (1, width), (2, 1), (8, "table"), (9, table.tobytes()))),
        (11, _port("input_ids", 7)),
        (12, _port("states", 1)),
    )
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    (folder / "onnx/model.onnx").write_bytes(_message((1, 8), (7, graph), (8, _message((2, 13)))))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def switch_on(repo, folder):
    set_settings(repo.memory, {"semantic": "true", "semantic_model": str(write_model(folder))})


@contextmanager
def serving(folder, monkeypatch):
    """Serve the folder as the model `tiny/words`, and yield the requests that come."""
    from huggingface_hub import constants

    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path))
            file = folder / self.path.removeprefix("/tiny/words/resolve/main/").lstrip("/")
            data = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if data else 404)
            if not data:
                known = self.path.startswith("/tiny/words/")
                self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield requests
        finally:
            server.shutdown()
            thread.join()
