"""The MCP server, beside the reference memory server and an empty one."""

import gc
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

import anyio

from benchmark import peer, prose
from benchmark.bench import PYTHON, Bench, say
from benchmark.client import Call, Server, started
from benchmark.rows import Row, at_most, duration, faster, megabytes, percentile, within
from memviz.actions.daily import run_daily
from memviz.actions.memory import Memory

CALLS, FEWEST_CALLS, PATIENCE = 100, 10, 20
"""Each row stops short of `CALLS` once it has had the fewest, and `PATIENCE` seconds."""
WARM_UP = 3
STARTS = 7
READ_LIMIT = 0.1

_MOST_MATCHES = 20
_SETTLING = 3
"""Seconds for which a file is too new for its timestamp to be trusted."""
_STORE = "`memory_store`"


@dataclass(frozen=True, slots=True)
class _Subject:
    """A store, and what an agent might ask of it."""

    root: Path
    peer: list[str]
    rare_words: list[str]
    cited: list[tuple[str, str]]
    """Topics, each with a file that one of its entries rests on."""
    entries: int

    @property
    def command(self) -> list[str]:
        return [*PYTHON, "-m", "memviz", "-C", str(self.root), "mcp"]

    def query(self, chance: Random) -> Call:
        return "memory_query", {"filter": chance.choice(self.rare_words)}

    def peer_query(self, chance: Random) -> Call:
        return "search_nodes", {"query": chance.choice(self.rare_words)}

    def any_query(self, chance: Random) -> Call:
        topic, path = chance.choice(self.cited)
        words = prose.query(chance)
        others = {"scope": topic}, {"filter": "is:stale"}, {"filter": f"source:{path}"}, {}
        full = {"filter": words, "detail": "standard"}
        return "memory_query", chance.choice((*[{"filter": words}] * 5, full, *others))

    def context(self, chance: Random) -> Call:
        files = [chance.choice(self.cited)[1]][: chance.randrange(2)]
        return "memory_context", {"context": prose.task(chance), "files": files}

    def store(self, chance: Random) -> Call:
        topic, path = chance.choice(self.cited)
        text = {"title": prose.title(chance), "content": prose.content(chance, None)}
        return "memory_store", {"topic": topic, **text, "sources": [path]}

    def peer_store(self, chance: Random) -> Call:
        _, said = self.store(chance)
        entity = peer.entity(said["topic"], said["title"], said["content"])
        return "create_entities", {"entities": [entity]}


_Turn = tuple[Server, Callable[[Random], Call]]


def measure(bench: Bench) -> Iterator[Row]:
    usual = _prepare(bench, bench.copy(bench.usual))
    yield from anyio.run(_beside_the_peer, bench, usual)
    yield from anyio.run(_starts, bench, usual)
    if bench.large:
        # A copy would take minutes to open, and a hundred more entries change little here.
        large = _prepare(bench, bench.store(bench.large))
        yield from anyio.run(_growth, bench, usual, large)


def _prepare(bench: Bench, root: Path) -> _Subject:
    say(f"Opening {root}")
    time.sleep(_SETTLING)
    memory = Memory(root)
    run_daily(memory)
    entries = sorted((s.entry for s in memory.view().entries.values()), key=lambda e: e.id)
    # The peer returns every match, so a common word would cost it far more than it costs us.
    uses = Counter(
        word for e in entries for word in set(re.findall("[a-z]{7,}", f"{e.title} {e.content}"))
    )
    return _Subject(
        root,
        peer.command(bench, entries),
        sorted(word for word, count in uses.items() if count <= _MOST_MATCHES),
        [(e.topic, path) for e in entries for path in e.paths[:1] if (root / path).exists()],
        len(entries),
    )


async def _in_turn(seed: object, *turns: _Turn) -> list[list[float]]:
    """Seconds for each call. They alternate, so that a busy spell slows all alike."""
    gc.collect()
    times: list[list[float]] = [[] for _ in turns]
    deadline = time.monotonic() + PATIENCE
    for number in range(WARM_UP + CALLS):
        for (server, call), taken in zip(turns, times, strict=True):
            taken.append(await server.time(call(Random(f"{seed} {number}"))))
        if number + 1 >= WARM_UP + FEWEST_CALLS and time.monotonic() > deadline:
            break
    return [taken[WARM_UP:] for taken in times]


async def _beside_the_peer(bench: Bench, subject: _Subject) -> list[Row]:
    size = f"{bench.usual:,}"
    reads: dict[str, Callable[[Random], Call]] = {
        "`memory_briefing`": lambda _: ("memory_briefing", {}),
        "`memory_context`": subject.context,
        "`memory_query` of any kind": subject.any_query,
        "`memory_stats`": lambda _: ("memory_stats", {}),
        "`memory_validate`": lambda _: ("memory_validate", {}),
        "`memory_session`, get": lambda _: ("memory_session", {"action": "get"}),
    }
    async with (
        started(subject.command, bench.folder()) as ours,
        started(subject.peer, bench.folder()) as theirs,
    ):
        await _check_both_find(subject, ours, theirs)
        rows, resident = [], []
        for name, mine, other, times in (
            ("`memory_query`", subject.query, subject.peer_query, 4),
            (_STORE, subject.store, subject.peer_store, 3),
        ):
            a, b = map(median, await _in_turn(name, (ours, mine), (theirs, other)))
            rows.append(faster(f"{name} at {size}, median", a, peer.NAME, b, times=times))
            resident.append((ours.resident(), theirs.resident()))
        for name, read in reads.items():
            (taken,) = await _in_turn(name, (ours, read))
            rows.append(_inside_the_limit(f"{name} at {size}", taken))
        _, taken = await _in_turn("mixed", (ours, subject.store), (ours, subject.context))
        rows.append(_inside_the_limit(f"`memory_context` after each store at {size}", taken))
        resident.append((ours.resident(), theirs.resident()))
    a, b = map(max, zip(*resident, strict=True))
    return [*rows, within(f"Server memory at {size}", a, peer.NAME, b, times=1, show=megabytes)]


async def _check_both_find(subject: _Subject, ours: Server, theirs: Server) -> None:
    """A server that finds nothing would be quick about it."""
    mine = await ours.ask(subject.query(Random(0)))
    other = await theirs.ask(subject.peer_query(Random(0)))
    if not {e["title"] for e in mine["entries"]} & {e["name"] for e in other["entities"]}:
        raise RuntimeError(f"The two servers disagree: {mine} and {other}")


def _inside_the_limit(name: str, taken: Sequence[float]) -> Row:
    return at_most(f"{name}, 95th percentile", percentile(taken, 95), READ_LIMIT)


async def _starts(bench: Bench, subject: _Subject) -> list[Row]:
    async def start(command: list[str], call: Call) -> float:
        folder, began = bench.folder(), time.perf_counter()
        async with started(command, folder) as server:
            await server.ask(call)
            return time.perf_counter() - began

    firsts = (
        ([*PYTHON, "-m", "benchmark.empty_server"], ("ping", {})),
        (subject.command, ("memory_briefing", {})),
        (subject.command, subject.context(Random(0))),
    )
    rounds = [[await start(*first) for first in firsts] for _ in range(1 + STARTS)]
    empty, briefing, context = map(median, zip(*rounds[1:], strict=True))
    name = f"Server start to first result at {bench.usual:,}"
    return [
        within(f"{name}, a briefing", briefing, "an empty server", empty, times=1.3),
        Row(f"{name}, a context", duration(context), ratio=f"{context / empty:.2f}×"),
    ]


async def _growth(bench: Bench, usual: _Subject, large: _Subject) -> list[Row]:
    rows, baseline = [], f"at {bench.usual:,}"
    async with (
        started(usual.command, bench.folder()) as near,
        started(large.command, bench.folder()) as far,
    ):
        for name, small_call, large_call in (
            ("`memory_query`", usual.any_query, large.any_query),
            ("`memory_context`", usual.context, large.context),
            (_STORE, usual.store, large.store),
        ):
            # A kept store has the entries of earlier runs, which must not be stored again.
            seed = name, large.entries
            a, b = map(median, await _in_turn(seed, (far, large_call), (near, small_call)))
            rows.append(within(f"{name} at {bench.large:,}, median", a, baseline, b, times=3))
        return [*rows, Row(f"Server memory at {bench.large:,}", megabytes(far.resident()))]
