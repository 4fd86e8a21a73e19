"""The repository that the soak works on, its remote, and a teammate's clone."""

import os
from dataclasses import dataclass
from pathlib import Path
from random import Random
from unittest import mock

from memviz.actions.members import accept_member
from memviz.actions.memory import Memory
from memviz.actions.remotes import add_remote
from memviz.actions.team_sync import sync_team
from memviz.actions.writing import Draft, store_entry
from memviz.model.revision import Actor, ActorKind
from memviz.sync.team.run import TeamOptions
from soak.place import commit, git

BRANCHES = "main", "faster", "leaner"
MODULES = "billing", "parcels", "refunds", "stock"
COMMON = "common"
"""The topic of the entries that every writer changes."""

_WORDS = (  # noqa: SIM905
    "invoice courier warehouse basket coupon ledger customs pallet receipt supplier tariff "
    "voucher carrier barcode deposit freight manifest surcharge timetable wholesale"
).split()
_ENTRIES = 10


@dataclass(frozen=True)
class Shop:
    root: Path
    mate: Path
    common: list[str]

    @property
    def mate_home(self) -> dict[str, str]:
        return {"MEMVIZ_HOME": f"{self.mate}-home"}

    def open_mate(self) -> Memory:
        with mock.patch.dict(os.environ, self.mate_home):
            return Memory(self.mate)


def sentence(random: Random) -> str:
    return "The {} goes with the {} before the {} and its {}.".format(*random.sample(_WORDS, 4))


def build_shop(root: Path, elsewhere: Path, random: Random) -> Shop:
    git(root.parent, "init", "-q", root)
    commit(root, _files(0))
    for number, branch in enumerate(BRANCHES[1:], 1):
        git(root, "switch", "-qc", branch)
        commit(root, _files(number))
    git(root, "switch", "-q", "main")
    remote = elsewhere / "remote.git"
    git(elsewhere, "clone", "-q", "--bare", root, remote)
    git(elsewhere, "clone", "-q", remote, "mate")

    shop, memory = Shop(root, elsewhere / "mate", []), Memory(root)
    for number in range(_ENTRIES):
        module = MODULES[number % len(MODULES)]
        lines = [f"`{module.upper()}_RETRIES` is 3.", *(sentence(random) for _ in range(4))]
        draft = Draft(
            topic=COMMON,
            title=f"Common {number}",
            content="\n\n".join(lines),
            sources=[f"{module}.py"],
        )
        shop.common.append(store_entry(memory, Actor(ActorKind.AGENT, "seed"), draft).entry.id)
    mate = shop.open_mate()
    for one, other in (memory, mate), (mate, memory):
        add_remote(one, "team", str(remote))
        accept_member(one, other.identity.public_key(), other.root.name)
        sync_team(one, TeamOptions())
    return shop


def _files(version: int) -> dict[str, str]:
    """Each branch has other values and decisions than the one before, and one record more."""
    files = {
        f"{module}.py": f"{module.upper()}_RETRIES = {3 + version * (number % 3)}\n"
        for number, module in enumerate(MODULES)
    }
    for number, module in enumerate(MODULES[: 2 + version], 1):
        files[f"docs/adr/{number:04}-{module}.md"] = (
            f"# {number}. Queue the {module}\n\n## Status\n\nAccepted\n\n## Decision\n\n"
            f"We will queue {module} in batches of {10 + version * (number % 2)}.\n"
        )
    return files
