"""The MCP server, beside the reference memory server and an empty one."""

import gc
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

import anyio

from benchmark import peer, prose
from benchmark.bench import PYTHON, SETTLING, Bench, say
from benchmark.client import Call, Server, started
from benchmark.commands import memviz
from benchmark.rows import Row, at_most, duration, faster, megabytes, percentile, within
from memviz.actions.daily import run_daily
from memviz.actions.memory import Memory

CALLS, FEWEST_CALLS, PATIENCE = 100, 10, 20
"""Each row stops short of `CALLS` once it has had the fewest, and `PATIENCE` seconds."""
WARM_UP = 3
STARTS = 7
PAUSE = 10
READ_LIMIT = 0.1

_MOST_MATCHES = 20
_QUERY, _CONTEXT, _STORE = _SCALED = "`memory_query`", "`memory_context`", "`memory_store`"
_MIXED = "`memory_context` after each store"
_MEMORY = "Server memory"
_START = "Server start to first result"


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
        return memviz(self.root, "mcp")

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
_READS: dict[str, Callable[[_Subject, Random], Call]] = {
    "`memory_briefing`": lambda *_: ("memory_briefing", {}),
    _CONTEXT: _Subject.context,
    "`memory_query` of any kind": _Subject.any_query,
    "`memory_stats`": lambda *_: ("memory_stats", {}),
    "`memory_validate`": lambda *_: ("memory_validate", {}),
    "`memory_session`": lambda *_: ("memory_session", {"action": "get"}),
}


def measure(bench: Bench) -> Iterator[Row]:
    names = *_SCALED, *_READS, _MIXED, _MEMORY
    calls = bench.wants(*(_at(name, bench.usual) for name in names))
    starts = bench.wants(_at(_START, bench.usual))
    scale = bench.large and bench.wants(*(_at(name, bench.large) for name in (*_SCALED, _MEMORY)))
    if not (calls or starts or scale):
        return
    usual = _prepare(bench, bench.copy(bench.usual))
    if calls:
        yield from anyio.run(_beside_the_peer, bench, usual)
        # Or the next server would repack what those calls stored, while it is being timed.
        run_daily(Memory(usual.root))
    if starts:
        yield from anyio.run(_starts, bench, usual)
    if bench.large and scale:
        # A copy would take minutes to open, and a hundred more entries change little here.
        large = _prepare(bench, bench.store(bench.large))
        yield from anyio.run(_scale, bench, usual, large, bench.large)


def _at(name: str, size: int) -> str:
    return f"{name} at {size:,}"


def _prepare(bench: Bench, root: Path) -> _Subject:
    say(f"Opening {root}")
    time.sleep(SETTLING)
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
    size = bench.usual

    def wanted(name: str) -> bool:
        # The memory that counts is that of a server which has answered every kind of call.
        return bench.wants(name, _at(_MEMORY, size))

    async with (
        started(subject.command, bench.folder()) as ours,
        started(subject.peer, bench.folder()) as theirs,
    ):
        await _check_both_find(subject, ours, theirs)
        rows, resident = [], []
        for name, mine, other, times in (
            (_at(_QUERY, size), subject.query, subject.peer_query, 4),
            (_at(_STORE, size), subject.store, subject.peer_store, 3),
        ):
            if wanted(name):
                a, b = map(median, await _in_turn(name, (ours, mine), (theirs, other)))
                rows.append(faster(f"{name}, median", a, peer.NAME, b, times=times))
                resident.append((ours.resident(), theirs.resident()))
        for tool, read in _READS.items():
            if wanted(name := _at(tool, size)):
                (taken,) = await _in_turn(name, (ours, partial(read, subject)))
                rows.append(_inside_the_limit(name, taken))
        if wanted(name := _at(_MIXED, size)):
            _, taken = await _in_turn(name, (ours, subject.store), (ours, subject.context))
            rows.append(_inside_the_limit(name, taken))
        resident.append((ours.resident(), theirs.resident()))
    a, b = map(max, zip(*resident, strict=True))
    return [*rows, within(_at(_MEMORY, size), a, peer.NAME, b, times=1, show=megabytes)]


async def _check_both_find(subject: _Subject, ours: Server, theirs: Server) -> None:
    """A server that finds nothing would be quick about it."""
    mine = await ours.ask(subject.query(Random(0)))
    other = await theirs.ask(subject.peer_query(Random(0)))
    if not {e["title"] for e in mine["entries"]} & {e["name"] for e in other["entities"]}:
        raise RuntimeError(f"The two servers disagree: {mine} and {other}")


def _inside_the_limit(name: str, taken: Sequence[float]) -> Row:
    return at_most(f"{name}, 95th percentile", percentile(taken, 95), READ_LIMIT)


async def _starts(bench: Bench, subject: _Subject) -> list[Row]:
    async def start(command: list[str], call: Call, pause: float = 0) -> float:
        folder, began = bench.folder(), time.perf_counter()
        async with started(command, folder) as server:
            if pause:
                await anyio.sleep(pause)
                began = time.perf_counter()
            await server.ask(call)
            return time.perf_counter() - began

    firsts = (
        ([*PYTHON, "-m", "benchmark.empty_server"], ("ping", {})),
        (subject.command, ("memory_briefing", {})),
        (subject.command, subject.context(Random(0))),
    )
    rounds = [[await start(*first) for first in firsts] for _ in range(1 + STARTS)]
    empty, briefing, context = map(median, zip(*rounds[1:], strict=True))
    later = median([await start(*firsts[1], PAUSE) for _ in range(3)])
    name = _at(_START, bench.usual)
    return [
        within(f"{name}, a briefing", briefing, "an empty server", empty, times=1.3),
        Row(f"{name}, a context", duration(context), ratio=f"{context / empty:.2f}×"),
        Row(f"{name}, a briefing asked for after {PAUSE} s", duration(later)),
    ]


async def _scale(bench: Bench, usual: _Subject, large: _Subject, size: int) -> list[Row]:
    rows, baseline = [], f"at {bench.usual:,}"
    async with (
        started(usual.command, bench.folder()) as near,
        started(large.command, bench.folder()) as far,
    ):
        for name, small_call, large_call in (
            (_QUERY, usual.any_query, large.any_query),
            (_CONTEXT, usual.context, large.context),
            (_STORE, usual.store, large.store),
        ):
            if not bench.wants(_at(name, size), _at(_MEMORY, size)):
                continue
            # A kept store has the entries of earlier runs, which must not be stored again.
            seed = name, large.entries
            a, b = map(median, await _in_turn(seed, (far, large_call), (near, small_call)))
            rows.append(within(f"{_at(name, size)}, median", a, baseline, b, times=3))
        return [*rows, Row(_at(_MEMORY, size), megabytes(far.resident()))]
