"""A scratch git repository with memory, and short ways of acting on it."""

import shutil
import subprocess

from memviz.actions.memory import Memory
from memviz.actions.trash import delete_entries
from memviz.actions.writing import Draft, correct_entry, store_entry
from memviz.model.revision import Actor, ActorKind

AGENT = Actor(ActorKind.AGENT, "test-agent")


class Repository:
    def __init__(self, root, *, git=True):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        if git:
            self.git("init", "-q")
        self.memory = Memory(self.root)

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, data in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data if isinstance(data, bytes) else data.encode())

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def store(self, title, content, topic="conventions", *, actor=AGENT, **fields):
        """Store an entry as an agent, and return its id."""
        draft = Draft(topic=topic, title=title, content=content, **fields)
        return store_entry(self.memory, actor, draft).entry.id

    def add(self, title, content, topic="conventions", **fields):
        """Store an entry as a person, and return its id."""
        return self.store(title, content, topic, actor=self.memory.person(), **fields)

    def view(self):
        """The memory as another process would find it on disk."""
        return Memory(self.root).view()

    def get(self, entry_id):
        return self.view().find(entry_id)

    def file(self, entry_id):
        return self.root / self.get(entry_id).file

    def correct(self, entry_id, content=None, *, actor=None, append=False, base=None, **fields):
        """Correct an entry, as a person unless told otherwise, and return the outcome."""
        draft = Draft(content=content, **fields)
        actor = actor or self.memory.person()
        return correct_entry(self.memory, actor, entry_id, draft, append=append, base=base)

    def delete(self, *ids, actor=None):
        return delete_entries(self.memory, actor or self.memory.person(), ids)

    def content(self, entry_id):
        return self.get(entry_id).entry.content

    def revisions(self, entry_id=None):
        """Those of one entry or of all, oldest first."""
        revisions = Memory(self.root).store.latest(-1)[::-1]
        return [revision for revision in revisions if entry_id in (None, revision.entry_id)]

    def actions(self, entry_id=None):
        return [revision.action for revision in self.revisions(entry_id)]

    def packs(self):
        return sorted((self.root / ".memory").rglob("*.jsonl"))

    def drop_index(self):
        shutil.rmtree(self.memory.store.layout().local)

    def receive(self, other):
        """Copy in another repository's shared packs, as any transport would."""
        history = ".memory/history"
        shutil.copytree(other.root / history, self.root / history, dirs_exist_ok=True)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8", newline="")


def files_below(folder):
    """The bytes of every file, to show that nothing was touched."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
