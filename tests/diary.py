"""A repository whose commits and revisions are made on days in the past."""

from datetime import UTC, datetime, time, timedelta

from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.writing import confirm_entries

CLIENT = "payments/client.py"


def client(retries, more=""):
    return {CLIENT: f"class Client:\n    MAX_RETRIES = {retries}\n    TIMEOUT = 10\n{more}"}


def day(ago):
    return datetime.now(UTC).astimezone().date() - timedelta(days=ago)


class Diary:
    def __init__(self, repo, monkeypatch):
        self.repo = repo
        self.seen = {}
        """The entries as the memory itself showed them, at the end of each day that was lived."""
        self._monkeypatch = monkeypatch
        self._now = None
        repo.git("update-ref", "-d", "HEAD")

    def turn_to(self, ago):
        if self._now:
            self.seen[self._now.astimezone().date()] = self.repo.memory.view().entries
        moment = datetime.combine(day(ago), time(12)) if ago else datetime.now(UTC)
        self._now = moment.astimezone(UTC)
        for name in "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE":
            self._monkeypatch.setenv(name, self._now.isoformat(timespec="seconds"))
        self.repo.memory = Memory(self.repo.root, **({"clock": lambda: self._now} if ago else {}))


def live_a_month(diary):
    """Entries by title. Today Retries is stale again, Tax broken, Sprint expired, Cache deleted."""
    repo = diary.repo
    diary.turn_to(30)
    repo.commit({**client(3), "tax.py": "RATE = 20\n"})
    diary.turn_to(29)
    ids = {
        "Retries": repo.store("Retries", "`MAX_RETRIES` is 3.", "payments", sources=[CLIENT]),
        "Tax": repo.store("Tax", "`RATE` is 20.", "payments", sources=["tax.py"]),
        "Sprint": repo.store("Sprint", "Working on refunds.", "recent-work"),
        "Cache": repo.store("Cache", "Keys ignore case.", "gotchas"),
    }
    diary.turn_to(25)
    repo.commit(client(3, "\n\nclass Other:\n    pass\n"))
    diary.turn_to(20)
    repo.commit(client(5))
    diary.turn_to(15)
    repo.correct(ids["Retries"], "`MAX_RETRIES` is 5.")
    confirm_entries(repo.memory, [ids["Cache"]])
    add_link(repo.memory, repo.memory.person(), ids["Retries"], ids["Cache"], "related_to")
    diary.turn_to(10)
    (repo.root / "tax.py").unlink()
    repo.commit()
    ids["Dates"] = repo.add("Dates", "Dates are stored in UTC.")
    diary.turn_to(5)
    repo.delete(ids["Cache"])
    repo.commit(client(7))
    diary.turn_to(0)
    return ids
