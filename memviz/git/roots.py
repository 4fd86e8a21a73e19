"""Telling one repository from another, wherever each is cloned."""

import logging

from memviz.git.checkout import Checkout
from memviz.git.run import GitError, run_git

log = logging.getLogger(__name__)


def first_commits(checkout: Checkout) -> frozenset[str]:
    """Empty where that is not known: outside git, before any commit, or in a shallow clone."""
    if not checkout.git_dir or checkout.boundaries():
        return frozenset()
    try:
        output = run_git(checkout.root, "rev-list", "--max-parents=0", "--branches", "--remotes")
    except GitError as error:
        log.debug("git rev-list: %s", error)
        return frozenset()
    return frozenset(output.decode(errors="replace").split())
