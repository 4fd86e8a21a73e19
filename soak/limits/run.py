"""Each case in a repository of its own, and the report."""

from pathlib import Path
from tempfile import TemporaryDirectory

from memviz.actions.memory import Memory
from memviz.actions.writing import Draft, store_entry
from soak.limits import files, messages
from soak.limits.capped import Caps, Outcome, fault_in, run_capped
from soak.limits.case import ENTRY, Case
from soak.place import MEMVIZ, commit, enter_home, git


def try_limits(scratch: Path, word: str) -> bool:
    """Whether every case whose name has the word was met well."""
    enter_home(scratch / "home")
    caps, faults = Caps(), 0
    cases = [case for case in (*messages.cases(), *files.cases()) if word in case.name]
    print(f"{len(cases)} cases, each under {caps.megabytes:,} MB and {caps.seconds} s of CPU.")
    for case in cases:
        with TemporaryDirectory(dir=scratch) as folder:
            outcome = _attempt(case, Path(folder, "shop"), caps)
        fault = fault_in(outcome, case.cause)
        faults += bool(fault)
        line = f"{outcome.seconds:4.1f} s  {case.name}"
        print(f"FAULT {line}: {fault}" if fault else f"ok    {line}", flush=True)
    print(f"Faults: {faults}." if faults else "Clean." if cases else "No case has that word.")
    return bool(cases) and not faults


def _attempt(case: Case, root: Path, caps: Caps) -> Outcome:
    git(root.parent, "init", "-q", root)
    commit(root, {"README.md": "# Shop\n"})
    memory = Memory(root)
    draft = Draft(topic="conventions", title="Shop", content="A shop.", sources=["README.md"])
    entry = store_entry(memory, memory.person(), draft).entry.id
    case.prepare(root)
    arguments = (entry if argument == ENTRY else argument for argument in case.arguments)
    return run_capped(["env", "-C", root, *MEMVIZ, *arguments], case.talk, caps)
