import pytest

from tests.team import LIST, sync


@pytest.fixture
def pair(hub):
    return hub.team("north", "south")


@pytest.fixture
def entry(pair):
    entry = pair[0].add("Shipping", LIST)
    sync(*pair)
    return entry
