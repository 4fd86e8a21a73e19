from random import Random

import pytest

from memviz.model.table import Table
from memviz.recall.lookup import passing
from memviz.recall.selection import select
from tests.recall.samples import entry, served

WORDS = "retry", "retries", "Café", "queue-depth", "max_retry", "退款队列", "C++", "a.b", "STRASSE"
TOPICS = "conventions", "modules/Billing", "modules/bill"
FILTERS = (
    *WORDS,
    *("", "etr", "cafe", "straße", "++", "e-d", "队", '"retry retries"', "n3", "n3|n4", "-n3"),
    *("-retry", "retry -queue", "queue|café c++", "-is:stale", "is:stale|broken retry", "is:odd"),
    *("topic:modules", "topic:modules/bill", "source:APP", "-source:b.py", "tag:x", "tag:x|retry"),
    *("retry|tag:x", "has:link", "since:2001-01-01 a.b", "trust:agent -tag:x"),
)


@pytest.mark.parametrize("scope", ["*", "modules", "modules/billing/*"])
def test_it_finds_what_reading_every_entry_finds(scope):
    chance, table, finding = Random(scope), Table(), set()
    for _ in range(25):
        for name in (f"n{chance.randrange(15)}" for _ in range(3)):
            one = entry(
                name,
                " ".join(chance.sample(WORDS, 3)),
                title="Title",
                topic=chance.choice(TOPICS),
                paths=chance.sample(["app.py", "lib/b.py"], chance.randrange(3)),
                tags=("x",) * chance.randrange(2),
            )
            state = chance.choice(["fresh", "stale", "broken", None])
            table = table.changed({name: state and served(one, state)})
        for words in FILTERS:
            found = passing(table, scope=scope, words=words)
            expected = {one.id for one in select(table.values(), scope=scope, words=words)}
            assert (set(table) if found is None else found) == expected, words
            finding.update([words] if expected else [])
    assert len(finding) > 0.8 * len(FILTERS)
