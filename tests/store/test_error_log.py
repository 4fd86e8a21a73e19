"""The log of unexpected errors."""

import logging
import subprocess
import sys
import threading

import pytest

from memviz.actions.purge import purge_entries
from memviz.model.errors import Refusal
from memviz.store.error_log import MOST_BYTES, ErrorLog, error_log
from tests.credentials import TOKEN

BROKEN_STATUS = """
from memviz.actions import reports
from memviz.cli.main import main
reports.stats_report = lambda view: 1 / 0
main()
"""


@pytest.fixture(autouse=True)
def no_key_loaded(monkeypatch):
    """An earlier test in this process may have read a private entry."""
    monkeypatch.setattr("memviz.store.error_log._withholding", threading.Event())


def write(message, level=logging.ERROR):
    logger = logging.Logger("scratch")
    logger.addHandler(ErrorLog())
    logger.log(level, message)


def test_a_command_that_crashes_says_where_the_details_are(repo):
    command = [sys.executable, "-c", BROKEN_STATUS, "-C", str(repo.root), "status"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 3
    assert done.stderr.splitlines() == [
        f"error: Unexpected ZeroDivisionError: division by zero. The details are in {error_log()}"
    ]
    assert "Traceback" in error_log().read_text(encoding="utf-8")


def test_it_rotates_and_keeps_the_newest():
    for n in range(14):
        write(f"error {n}: " + "many words " * (MOST_BYTES // 30))
    files = list(error_log().parent.glob("errors.log*"))
    assert len(files) == 4
    assert all(file.stat().st_size <= MOST_BYTES for file in files)
    assert "error 13:" in error_log().read_text(encoding="utf-8")


def test_an_error_that_repeats_does_not_push_out_its_cause():
    logger = logging.Logger("scratch")
    logger.addHandler(ErrorLog())
    logger.error("The cause")
    for _ in range(14):
        logger.error("many words " * (MOST_BYTES // 30))
    assert "The cause" in error_log().read_text(encoding="utf-8")


def test_a_warning_makes_no_file():
    write("Only slow", logging.WARNING)
    assert not error_log().parent.exists()


def test_secrets_are_masked():
    write(f"Cannot use {TOKEN} here")
    logged = error_log().read_text(encoding="utf-8")
    assert "Cannot use" in logged
    assert TOKEN not in logged


def test_a_purge_deletes_it(repo):
    entry = repo.add("Money", "Amounts are cents.")
    write("KeyError: 'Amounts are cents.'")
    purge_entries(repo.memory, [entry])
    assert not error_log().exists()


def test_a_purge_that_cannot_delete_it_says_so(repo):
    entry = repo.add("Money", "Amounts are cents.")
    error_log().mkdir(parents=True)
    with pytest.raises(Refusal, match=r"not finished\. Delete the error log.*errors\.log"):
        purge_entries(repo.memory, [entry])
