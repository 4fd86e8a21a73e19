"""Looking for a private entry's words wherever memviz writes."""

import gzip

from memviz.store.home import home

TITLE, TEXT = "Quetzal deal", "The wombat contract ends in May."


def leaks(repo, *words):
    """The files of the store, of git's folder and of the user's that hold any of the words."""
    folders = repo.root / ".memory", repo.root / ".git", getattr(repo, "home", None) or home()
    found = []
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if any(word.encode() in (path.name.encode() + data).lower() for word in words):
            found.append(path)
    return found


def key_file():
    (path,) = (home() / "keys").glob("*.sealing")
    return path
