"""Looking into backups, and bringing about the need for one."""

import gzip

from memviz.disk import delete_folder
from tests.repository import files_below


def lose_store(repo):
    for folder in ".memory", ".git/memviz":
        delete_folder(repo.root / folder)


def backed_up_bytes(repo):
    files = files_below(repo.memory.store.layout().backups).items()
    return b"".join(gzip.decompress(data) if name.endswith(".gz") else data for name, data in files)
