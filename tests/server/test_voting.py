import pytest

from memviz.actions.members import accept_member

pytestmark = pytest.mark.anyio


@pytest.fixture
def entry(repo):
    return repo.store("Money", "Amounts are cents.")


async def test_validate_votes_when_given_an_id_and_a_confidence(repo, agent, entry):
    alone = await agent.call("validate", id=entry, confidence=0)
    assert (alone["voted"], alone["teamVerified"], alone["agreement"]) == (True, False, None)
    accept_member(repo.memory, "ab" * 32, "reviewer")
    agreement = (await agent.call("validate", id=entry, confidence=0.9))["agreement"]
    assert (agreement["roster"], agreement["needed"], agreement["median"]) == (2, 1, 0.9)
    assert "already cast" in (await agent.call("validate", id=entry, confidence=0.9))["warning"]
    assert repo.actions(entry) == ["store", "vote", "vote"]
    assert [a.detail for a in repo.memory.accesses()] == ["Voted 0%", "Voted 90%", "Unchanged"]


async def test_a_bad_vote_is_refused_with_its_cause(repo, agent, entry):
    assert "both id and confidence" in await agent.refusal("validate", id=entry)
    assert "both id and confidence" in await agent.refusal("validate", confidence=0.5)
    assert "confidence" in await agent.refusal("validate", id=entry, confidence=90)
    assert "no entry" in await agent.refusal("validate", id="nothing", confidence=1)
    repo.delete(entry)
    assert "in the trash" in await agent.refusal("validate", id=entry, confidence=1)
    assert repo.actions(entry) == ["store", "delete"]


@pytest.mark.parametrize(("mode", "cause"), [("read", "read-only"), ("propose", "only propose")])
async def test_an_agent_that_may_not_write_can_list_doubts_and_not_vote(
    repo, agent, entry, mode, cause
):
    repo.memory.store.visit(lambda visit: visit.configure(("agents",), mode))
    assert cause in await agent.refusal("validate", id=entry, confidence=1)
    assert (await agent.call("validate"))["counts"]["fresh"] == 1
    assert repo.actions(entry) == ["store"]
