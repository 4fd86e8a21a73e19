import pickle
from collections import Counter
from random import Random

import pytest

from memviz.model.table import Table


def digits(value):
    return str(value)


def is_even(value):
    return value % 2 == 0


def half(value):
    return value // 2 if is_even(value) else None


def descending(value):
    return (-value,)


@pytest.mark.parametrize("seed", range(5))
def test_relatives_asked_in_any_order_answer_as_plain_dicts_would(seed):
    chance, keys = Random(seed), [f"k{n}" for n in range(120)]
    versions = [(Table(), {})]
    for _ in range(150):
        table, plain = chance.choice(versions[-6:])
        some = chance.sample(keys, chance.choice([1, 3, 60]))
        changes = {key: chance.choice([None, *range(1, 30)]) for key in some}
        plain = {key: value for key, value in (plain | changes).items() if value}
        versions.append((table.changed(changes), plain))

        (table, plain), (other, theirs) = chance.choice(versions), chance.choice(versions)
        assert (dict(table), len(table)) == (plain, len(plain))
        assert table.differing(other) == {k for k in keys if plain.get(k) != theirs.get(k)}
        assert (table == other) == (plain == theirs)
        assert table.where(is_even) == {k for k in plain if is_even(plain[k])}
        assert table.having(digits, "1", "7") == {k for k in plain if {*"17"} & {*str(plain[k])}}
        assert table.tally(digits) == Counter(d for v in plain.values() for d in set(str(v)))
        assert table.mapped(half) == {k: v // 2 for k, v in plain.items() if is_even(v)}
        assert table.total(abs) == sum(plain.values())
        among, but = ({*chance.sample(keys, size)} & plain.keys() for size in (len(some), 20))
        ranked = sorted((plain[k] for k in among - but), reverse=True)
        assert table.first(descending, 5, among, but) == ranked[:5]


def test_only_what_differs_is_looked_at_again():
    asked = []

    def test(value):
        asked.append(value)
        return value > 1000

    table = Table((str(n), n) for n in range(1000))
    assert table.where(test) == set()
    for number in range(2000, 2200):
        table = table.changed({"7": number, str(number): 0})
        asked.clear()
        assert (table.where(test), sorted(asked)) == ({"7"}, [0, number])


def test_no_change_gives_the_same_table():
    table = Table({"a": 1})
    assert table.changed({"a": 1}).without(["b"]) is table


def test_a_function_that_fails_half_way_leaves_nothing_half_done():
    def inverse(value):
        return 12 // value

    table = Table({"a": 1, "b": 2})
    assert table.total(inverse) == 18
    with pytest.raises(ZeroDivisionError):
        table.changed({"a": 3, "b": 0}).total(inverse)
    assert table.changed({"a": 3}).total(inverse) == 10


def test_it_can_be_sent_to_another_process():
    table = Table({"a": 1, "b": 2}).without(["a"])
    assert table.where(is_even) == {"b"}
    assert pickle.loads(pickle.dumps(table)) == {"b": 2}
