"""Syncing with teammates: revisions travel in packs, on one branch of any git remote.

    history/ab/<name>.jsonl   packs, as in the store
    members/<key>.json        each member's signed card: their name, clock and what they have seen

A replica sends the revisions that a remote lacks and takes in those that it lacks itself. Nothing
else is remembered about who was told what, so a gap of any cause is repaired by the next sync.
"""
