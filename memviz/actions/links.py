"""Links between entries. A link is stored with the entry that it starts from."""

from dataclasses import replace

from memviz.actions.memory import Memory, live, live_or_proposed, look_up
from memviz.actions.writer import Outcome, Writer, write
from memviz.model.entry import DEFAULT_WEIGHT, LINK_TYPES, Entry, Layer, Link
from memviz.model.errors import Refusal
from memviz.model.revision import Action, Actor
from memviz.store.batch import Batch, Change


def add_link(
    memory: Memory,
    actor: Actor,
    source: str,
    target: str,
    kind: str,
    weight: float = DEFAULT_WEIGHT,
) -> Outcome:
    """Link two entries, or change the weight of the link that they have."""
    check_link_type(kind)
    check_two_ends(source, target)

    def fill(writer: Writer) -> Entry:
        # An agent links what it has just stored, without waiting for that to be accepted.
        start = look_up(writer.batch.records, source)
        find = live_or_proposed if writer.only_proposes(start, Action.LINK) else live
        entry, other = (find(writer.batch.records, end).entry for end in (source, target))
        check_lasts(entry, other)
        linked = with_link(entry, Link(other.id, kind, weight))
        if linked != entry or writer.batch.records[entry.id].unaccepted:
            writer.put(linked, Action.LINK)
        return entry

    return write(memory, actor, fill)


def check_two_ends(source: str, target: str) -> None:
    if source == target:
        raise Refusal("An entry cannot be linked to itself. Give two different ids.")


def check_lasts(entry: Entry, target: Entry) -> None:
    layers = list(Layer)
    if layers.index(entry.layer) < layers.index(target.layer):
        raise Refusal(
            f"{target.id} is {target.layer}, so a link from a {entry.layer} entry would outlast "
            "it. Link them the other way round."
        )


def check_link_type(kind: str) -> None:
    if kind not in LINK_TYPES:
        raise Refusal(f"“{kind}” is not a type of link. Use one of: {', '.join(LINK_TYPES)}.")


def with_link(entry: Entry, link: Link) -> Entry:
    links = {existing.key: existing for existing in entry.links}
    links[link.key] = replace(links.get(link.key, link), weight=link.weight)
    return replace(entry, links=tuple(links.values()))


def remove_link(memory: Memory, source: str, target: str, kind: str) -> Change:
    def fill(batch: Batch) -> None:
        entry = live(batch.records, source).entry
        links = tuple(link for link in entry.links if link.key != (target, kind))
        if links != entry.links:
            batch.put(replace(entry, links=links), Action.UNLINK)

    return memory.store.write(memory.person(), fill)
