"""Two claims that give one thing different values: amounts, rival tools, or names."""

from dataclasses import replace
from itertools import product

from memviz.review.rules.amounts import BARE
from memviz.review.rules.claims import Claim
from memviz.review.rules.lexicon import Family, lexicon
from memviz.review.rules.pairs import Dispute, Pair
from memviz.review.rules.subject import overlap
from memviz.review.rules.tokens import Kind, Token

_SLACK = 0.8
_NAME_SLACK = 0.5
_PLACING = ("in", "under", "at", "with", "to", "from", "through", "via", "by", "on")
_AMOUNTS = {"time": "times", "clock": "times", "size": "sizes"}
_INCOMPARABLE = {"version", "count"}, {"width", "count"}, {"how often", "how long"}
_RIVALS = {
    "tools": "These two name different tools for the same job",
    "choices": "These two make different choices for the same thing",
    "opposites": "These two say opposite things",
}


def amounts(pair: Pair) -> Dispute | None:
    one, other = pair.one, pair.other
    own, theirs = (
        [token for token in side.one.stated if token.amount and token not in side.other_entry.body]
        for side in (pair, pair.reversed)
    )
    differing = [
        (mine, yours, mine.amount.dimension)
        for mine, yours in product(own, theirs)
        if mine.amount and yours.amount and mine.amount.comparable(yours.amount)
    ]
    # With two differences they are rows of a table: 1 KB for a minute, 1 MB for an hour.
    if len(differing) != 1 or _leaves_open(one) or _leaves_open(other):
        return None
    ((mine, yours, dimension),) = differing
    if _is_a_case(mine, one) or _is_a_case(yours, other):
        return None
    if {_measures(mine, one), _measures(yours, other)} in _INCOMPARABLE:
        return None
    if _leaves_room(mine, one, yours, other) or _leaves_room(yours, other, mine, one):
        return None
    if not pair.same_subject(overlap(one, other, (mine, yours)), slack=_SLACK):
        return None
    return _different(_AMOUNTS.get(dimension, "numbers"), mine, yours)


def rivals(pair: Pair) -> Dispute | None:
    one, other = pair.one, pair.other
    if not (_exclusive(one) and _exclusive(other)):
        return None
    own, theirs = (
        [token for token in side.unmatched if token.families] for side in (pair, pair.reversed)
    )
    for mine, yours in product(own, theirs):
        for family in mine.families:
            if family not in yours.families or (_picks_out(mine, one) and _picks_out(yours, other)):
                continue
            disputed = [token for token in own + theirs if family in token.families]
            found = overlap(one, other, disputed, family.job)
            if family.kind == "tools":
                if not _employed(pair, disputed, family):
                    continue
                found = replace(found, shared=found.shared + _same_job(pair, family))
            if pair.same_subject(found, slack=_SLACK, job=family.job):
                return Dispute(_RIVALS[family.kind], (mine.span,), (yours.span,))
    return None


def names(pair: Pair) -> Dispute | None:
    """The same question has another name for an answer: a path, a header, a command."""
    if not (_exclusive(pair.one) and _exclusive(pair.other)):
        return None
    own, theirs = _answer(pair), _answer(pair.reversed)
    if not own or not theirs or (own.families and theirs.families):
        return None
    shorter, longer = sorted((own.key, theirs.key), key=len)
    # `api/app.py` is in `api`, and may be called `app.py`.
    if ("/" in shorter) != ("/" in longer) or f"/{shorter.strip('/')}/" in f"/{longer}/":
        return None
    found = overlap(pair.one, pair.other, (own, theirs))
    # Many things are stored in or keyed by something, so an aside must match word for word.
    if not pair.same_subject(found, slack=_NAME_SLACK * pair.plain):
        return None
    return _different("places" if "/" in own.key else "values", own, theirs)


def _different(what: str, own: Token, theirs: Token) -> Dispute:
    reason = f"These two give different {what} for the same thing"
    return Dispute(reason, (own.span,), (theirs.span,))


def _leaves_open(claim: Claim) -> bool:
    """Whether it leaves other numbers possible. "Must not exceed 5" does not: it sets a limit."""
    bounded = "bound" in claim.terms.scopes or lexicon().key("above") in claim.terms.keys
    return not bounded and (claim.denied or _lists_support(claim))


def _lists_support(claim: Claim) -> bool:
    return lexicon().key("support") in claim.terms.keys and not claim.cued("only")


def _is_a_case(number: Token, claim: Claim) -> bool:
    """Whether a number says which thing is meant, as in "a 404 is not retried"."""
    if number is claim.clause[0] and any(token.cues("colon") for token in claim.clause[1:2]):
        return True
    if not number.amount or number.amount.dimension != BARE:
        return False
    leads = number is claim.stated[0] or (number.preposition == "for" and not number.glued)
    return not claim.head_of(number) and (leads or number in claim.conditions)


def _measures(number: Token, claim: Claim) -> str:
    """What sort of amount it is, where its unit does not say."""
    earlier = claim.clause[: claim.clause.index(number)][-1:]
    if any(token.cues("universal") for token in earlier):
        return "how often"
    if number.amount and number.amount.dimension == BARE:
        dotted = len(number.amount.value) > 1
        return "version" if dotted else "count" if claim.head_of(number) else ""
    if number.amount and number.amount.dimension == "width":
        return "width"
    waits = number.preposition == "for" or any(token.cues("after") for token in earlier)
    return "how long" if waits else ""


def _leaves_room(floor: Token, claim: Claim, value: Token, rival: Claim) -> bool:
    """Whether one claim gives a minimum that the other's value meets."""
    minimum, require = map(lexicon().key, ("minimum", "require"))
    if minimum not in claim.terms.keys or not (floor.amount and value.amount):
        return False
    also_a_floor = minimum in rival.context.keys or require in rival.terms.keys
    return not also_a_floor and value.amount.value > floor.amount.value


def _exclusive(claim: Claim) -> bool:
    """Whether it gives the one way, and not one of several."""
    several = (claim.cued("possibility") and not claim.cued("only")) or _lists_support(claim)
    return not (claim.denied or several)


def _employed(pair: Pair, tools: list[Token], family: Family) -> bool:
    """Whether the tools are given this job, and not just spoken of, as in "Redis is backed up"."""
    # A tool with several jobs may be here for another: Ruff lints, where Black formats.
    for claim in pair.one, pair.other:
        jobs = {
            each
            for tool in tools
            for each in tool.families
            if tool in claim.stated and each.job & claim.terms.keys
        }
        if jobs and family not in jobs:
            return False
    named = family.job & (pair.one.context.keys | pair.other.context.keys)
    return bool(named) or any(tool.answers or tool.preposition for tool in tools)


def _same_job(pair: Pair, family: Family) -> float:
    """What it adds to a shared subject that both claims are about the job which the tools do."""
    if pair.about_nothing_but(family) and pair.reversed.about_nothing_but(family):
        return 1
    return sum(0.5 for claim in (pair.one, pair.other) if family.job & claim.terms.keys)


def _picks_out(token: Token, claim: Claim) -> bool:
    """Whether a rival only says which thing is meant, as in "JSON files end in a newline"."""
    if token in claim.conditions or token.preposition == "for":
        return True
    if token.answers or token.preposition:
        return False
    qualifies, titled = claim.head_of(token) is not None, token in claim.frame
    if token is not claim.stated[0]:
        return qualifies and titled
    return qualifies or titled or all(family.kind != "tools" for family in token.families)


def _answer(pair: Pair) -> Token | None:
    """The one name that the first claim alone has, if it stands where an answer does."""
    found = [token for token in pair.unmatched if _is_a_name(token)]
    if len(found) != 1 or found[0] in pair.other_entry.title:
        return None
    return found[0] if _answers(found[0], pair.one) else None


def answers(claim: Claim) -> list[Token]:
    """The tokens over which `names` could find another claim to disagree with it."""
    return [token for token in claim.stated if _is_a_name(token) and _answers(token, claim)]


def _is_a_name(token: Token) -> bool:
    return (
        token.kind is Kind.NAME
        or token.answers in lexicon().selects
        or any(family.kind != "opposites" for family in token.families)
    )


def _answers(name: Token, claim: Claim) -> bool:
    if name in claim.conditions:
        return False
    said = claim.stated
    at = said.index(name)
    # The answer may be a command, of which only the last word differs.
    while at and said[at].glued and not said[at].answers and said[at - 1].quoted:
        at -= 1
    if said[at].answers == "use":
        # A module uses many things. Only for a stated purpose does it use just one.
        return any(token.preposition in ("for", "to") for token in said)
    placed = said[at].preposition in _PLACING and not said[at].glued
    return bool(at and (said[at].answers or placed))
