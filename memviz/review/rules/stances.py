"""Two claims that take opposite sides: on an order, on a yes or no, or on what to prefer."""

from collections.abc import Iterable
from itertools import pairwise

from memviz.review.rules.claims import Claim
from memviz.review.rules.finding import Span
from memviz.review.rules.lexicon import lexicon
from memviz.review.rules.pairs import Dispute, Pair
from memviz.review.rules.subject import Overlap, Side, crossings, mirrored, overlap
from memviz.review.rules.terms import Terms
from memviz.review.rules.tokens import Kind, Token


def order(pair: Pair) -> Dispute | None:
    one, other = pair.one, pair.other
    if not one.sequence or not other.sequence or one.denied or other.denied:
        return None
    forward, back, kept = crossings(one.sequence, other.sequence)
    if forward and back:
        crossed, slack = len(forward | back) > len(kept), 0.5
    else:
        # One half is enough only if all else is the same: "run it before X", "run it after X".
        crossed, slack = bool(forward or back) and not kept, 0.2
    if not crossed or not pair.same_subject(overlap(one, other), slack=slack):
        return None
    return Dispute("These two put the same things in a different order", (one.span,), (other.span,))


def polarity(pair: Pair) -> Dispute | None:
    """The first claim denies what the other asserts."""
    denial, assertion = pair.one, pair.other
    if not denial.denied or assertion.denied or not _equally_wide(denial, assertion):
        return None
    denied = [token for token in denial.stated if token.strong or token.amount]
    if not any(token in assertion.terms for token in denied):
        return None
    found = overlap(denial, assertion)
    for token in denied:
        # The subject may be left to the title. What is denied of it must be in the clause.
        subject = token.span < denial.denials[0].span
        echoed = token in (assertion.context if subject else assertion.terms)
        if not (echoed or (pair.plain and _paraphrased(token, found))):
            return None
    if any(token in denial.terms for token in assertion.rejected):
        return None
    if _denies(pair.other_entry.claims, denied) or mirrored(denial, assertion):
        return None
    if _restricts(found.other, denial.terms) or _other_head(found):
        return None
    least = 2 if found.other.telling else 1.5
    if found.shared < least or not pair.same_subject(
        found, slack=0.5 if pair.plain else 0.2 * pair.short
    ):
        return None
    return Dispute("One of these denies what the other says", (denial.span,), (assertion.span,))


def ban(pair: Pair) -> Dispute | None:
    """The first claim rules something out altogether, and the other gives it a job."""
    denial, assertion = pair.one, pair.other
    if not denial.denied or denial.rejected or assertion.denied or not pair.short:
        return None
    if denial is not pair.entry.claims[0] or assertion.cued("possibility"):
        return None
    banned = [token for token in denial.stated if token.strong]
    if len(banned) != 1 or not _bans_outright(banned[0], pair):
        return None
    for use in uses(assertion):
        if use.key == banned[0].key and not _denies(pair.other_entry.claims, banned):
            reason = "One of these rules out what the other uses"
            return Dispute(reason, (denial.span,), (use.span,))
    return None


def uses(claim: Claim) -> list[Token]:
    """What the claim gives a job to."""
    return [
        token
        for token in claim.stated
        if token.answers == "use"
        or (token.families and (token.answers or token.preposition == "with"))
    ]


def prerequisite(pair: Pair) -> Dispute | None:
    """The first claim does without what the other requires."""
    one, other = pair.one, pair.other
    required = lexicon().key("require") in other.terms.keys or other.cued("before")
    if not (required and one.cued("lack")) or one.denied or other.denied:
        return None
    lacking = _spurned(one)
    if not lacking.tokens or not all(token in other.terms for token in lacking.tokens):
        return None
    found = overlap(one, other)
    if not pair.same_subject(found, slack=0.7):
        return None
    reason = "One of these requires what the other does without"
    return Dispute(reason, _cover([*one.cued("lack"), *lacking.tokens]), (other.span,))


def preference(pair: Pair) -> Dispute | None:
    """The first claim turns down what the other asks for."""
    one, other = pair.one, pair.other
    if not one.rejected or one.denied or other.denied or one.cued("condition", "lack"):
        return None
    spurned, their_spurned = _spurned(one), _spurned(other)
    wanted = [token for token in other.stated if token in spurned and token not in their_spurned]
    if not wanted:
        return None
    chosen = [token for token in one.stated if token in their_spurned and token not in spurned]
    if chosen:
        # Each turns down the other's choice, which leaves little doubt of what they are about.
        found = overlap(one, other, chosen + wanted)
        same = not found.parted and found.difference(lenient=pair.plain) <= 0.5 * (found.shared + 2)
    else:
        # A word that opens the clause and qualifies a shared one is a subject, not a choice.
        subject = [
            token
            for token in one.stated[:1]
            if (head := one.head_of(token)) and head in other.terms
        ]
        chosen = [token for token in pair.unmatched if token.strong and token not in subject][-2:]
        found = overlap(one, other, chosen)
        complete = all(token in other.terms for token in spurned.tokens)
        same = (
            bool(chosen) and complete and found.shared >= 2 and pair.same_subject(found, slack=0.5)
        )
    reason = "One of these asks for what the other turns down"
    return Dispute(reason, _cover(spurned.tokens), _cover(wanted)) if same else None


def _bans_outright(banned: Token, pair: Pair) -> bool:
    """Whether neither a verb nor the title narrows the ban to one use of the thing."""
    if any(each.kind == "tools" and pair.about_nothing_but(each) for each in banned.families):
        return True
    outright = banned.answers == "use" or pair.one.cued("refusal")
    return bool(outright) and pair.entry.title.keys == {banned.key} and not pair.one.conditions


def _equally_wide(denial: Claim, assertion: Claim) -> bool:
    """To deny "X without Y", "X before Y" or "X when Y" is to deny less than "X"."""
    # What can be switched off may still be on, and what is not needed may still be possible.
    if denial.cued("possibility") and denial.cued("refusal") and not assertion.denials:
        return False
    if assertion.cued("possibility") and lexicon().key("require") in denial.terms.keys:
        return False
    # To refuse what is over a limit is to set that limit.
    if (
        denial.cued("refusal")
        and lexicon().key("limit") in assertion.terms.keys
        and any(token.amount for token in denial.stated)
    ):
        return False
    if denial.rejected or denial.cued("only") or assertion.cued("only", "lack"):
        return False
    own, theirs = (
        {cue.key for cue in each.cued("before", "after")} for each in (denial, assertion)
    )
    return own <= theirs and all(
        a.conditions and all(token in b.context for token in a.conditions)
        for a, b in ((denial, assertion), (assertion, denial))
        if a.cued("condition") and not b.cued("condition")
    )


def _paraphrased(token: Token, found: Overlap) -> bool:
    """Whether it is the one ordinary word that differs, and the other claim has one for it."""
    return (
        found.one.telling == [token]
        and len(found.other.telling) == 1
        and token.kind is Kind.WORD
        and not (token.families or found.one.stresses(token))
        and found.shared >= 3
    )


def _other_head(found: Overlap) -> bool:
    """Whether one word qualifies two different things: production data, the production schema."""
    own, theirs = (
        {a.key for a, b in pairwise(side.claim.stated) if b.glued and b in side.extra}
        for side in (found.one, found.other)
    )
    return bool(found.other.telling and own & theirs)


def _denies(claims: list[Claim], denied: list[Token]) -> bool:
    """Whether the claims deny it themselves, so that what they assert is an exception."""
    return any(
        all(token in claim.terms for token in denied)
        if claim.denied
        else any(token in _spurned(claim) for token in denied)
        for claim in claims
        if claim.denied or claim.rejected
    )


def _restricts(side: Side, shared: Terms) -> bool:
    """Whether an extra word makes a shared one into something else: tokens, token counts."""
    said = side.claim.stated
    for token, following in pairwise(said):
        if token in side.extra and following.preposition == "of" and following in shared:
            return True
    last = said[-1]
    return last in side.telling and last.glued and len(said) > 1 and said[-2] in shared


def _spurned(claim: Claim) -> Terms:
    spurned = [token for token in claim.rejected if token not in claim.terms]
    return Terms([token for token in spurned if token.strong] or spurned)


def _cover(said: Iterable[Token]) -> tuple[Span, ...]:
    spans = sorted(token.span for token in said)
    return ((spans[0][0], spans[-1][1]),)
