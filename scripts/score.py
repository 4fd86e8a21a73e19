"""Measure freshness, conflict detection and recall on labelled cases, through the actions.

Usage: .venv/bin/python scripts/score.py [FOLDER] [--model MODEL]
The default folder is tests/cases. A model, by name or folder, turns on search by meaning.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from memviz.actions.context import context_for
from memviz.actions.memory import Memory
from memviz.actions.settings import set_settings
from memviz.actions.trash import delete_entries
from memviz.actions.writing import Draft, store_entry
from memviz.model.revision import Actor, ActorKind

AGENT = Actor(ActorKind.AGENT, "score")
LABELS = {"contradiction": "contradicts", "duplicate": "duplicate"}


def cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def git(root, *arguments):
    identity = "-c", "user.name=score", "-c", "user.email=score@example.com"
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def commit(root, tree):
    git(root, "rm", "-rq", "--ignore-unmatch", ".")
    for name, text in tree.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Change")


def store(memory, topic, entry):
    fields = {key: entry[key] for key in ("title", "content", "sources") if key in entry}
    return store_entry(memory, AGENT, Draft(topic=topic, **fields)).entry.id


def score_changes(scenarios, scratch, outcomes):
    for scenario in scenarios:
        root = scratch / scenario["id"]
        git(scratch, "init", "-q", root.name)
        commit(root, scenario["before"])
        memory = Memory(root)
        ids = [store(memory, f"t{n}", entry) for n, entry in enumerate(scenario["entries"])]
        commit(root, scenario["after"])
        view = memory.view()
        for entry_id, entry in zip(ids, scenario["entries"], strict=True):
            served = view.find(entry_id)
            false, flagged = entry["label"] == "false", not served.freshness.holds
            outcomes[entry["kind"]].append((false, flagged))
            if false != flagged:
                print(scenario["id"], entry["label"], entry["content"], "|", served.note)


def score_pairs(pairs, scratch, outcomes):
    (scratch / "pairs").mkdir()
    memory = Memory(scratch / "pairs")
    for pair in pairs:
        ids = store(memory, "one", pair["a"]), store(memory, "other", pair["b"])
        found = {conflict.type for conflict in memory.view().conflicts}
        for kind, label in LABELS.items():
            outcomes[kind].append((pair["label"] == label, kind in found))
        if {LABELS[kind] for kind in found} != {pair["label"]} - {"compatible"}:
            print(pair["id"], pair["label"], "flagged as", *found or ["nothing"])
        delete_entries(memory, AGENT, ids)


def score_recall(path, scratch):
    """Print each miss, and return a line of figures."""
    data = json.loads(path.read_text(encoding="utf-8"))
    root = scratch / f"recall-{path.stem}"
    root.mkdir()
    memory = Memory(root)
    keys = {store(memory, entry["topic"], entry): entry["key"] for entry in data["entries"]}
    view = memory.view()
    recalls, ranks, silent = [], [], []
    for query in data["queries"]:
        context = context_for(memory, view, query["text"], limit=5)
        found, wanted = [keys[one.served.id] for one in context.entries], set(query["relevant"])
        if wanted:
            recalls.append(len(wanted.intersection(found)) / len(wanted))
            ranks.append(next((1 / n for n, key in enumerate(found, 1) if key in wanted), 0))
        else:
            silent.append(not found)
        if not (wanted.issubset(found) if wanted else silent[-1]):
            print(path.stem, query["text"], "| wanted", sorted(wanted), "got", found)
    return (
        f"{path.stem}: recall@5 {fmean(recalls):.2f}, MRR {fmean(ranks):.2f} "
        f"({len(recalls)} tasks), silent on {sum(silent)}/{len(silent)} off-topic tasks"
    )


def main(folder, model):
    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMVIZ_HOME"] = f"{scratch}/home"
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
        if model:
            set_settings(Memory(Path(scratch)), {"semantic": "true", "semantic_model": model})
        score_changes(cases(folder / "changes.jsonl"), Path(scratch), outcomes)
        score_pairs(cases(folder / "pairs.jsonl"), Path(scratch), outcomes)
        recall = [score_recall(p, Path(scratch)) for p in sorted(folder.glob("recall/*.json"))]
    for kind, results in outcomes.items():
        hits = sum(truth and flagged for truth, flagged in results)
        so, flagged = map(sum, zip(*results, strict=True))
        precision = f"{hits / max(flagged, 1):.2f} ({hits}/{flagged})"
        print(f"{kind}: precision {precision}, recall {hits / so:.2f} ({hits}/{so})")
    print(*recall, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    usual = Path(__file__).parents[1] / "tests/cases"
    parser.add_argument("folder", nargs="?", type=Path, default=usual)
    parser.add_argument("--model")
    main(**vars(parser.parse_args()))
