"""A vocabulary in which a few words are common and most are rare, as in real writing."""

from collections.abc import Sequence
from itertools import accumulate, product
from random import Random

NOUNS = """
order request user file cache test error token queue session config worker schema index payment
event job client server route query record report account message build table field log service
response invoice price customer batch retry lock migration handler template image upload export
import search filter refund stock basket ledger region replica backup tenant quota webhook cursor
header cookie socket stream buffer timer metric trace span alert dashboard release branch commit
package module plugin theme layout widget form dialog button menu locale currency address parcel
carrier label warehouse shelf supplier contract discount coupon voucher receipt statement balance
transfer payout dispute card wallet subscription plan trial seat role permission policy audit
consent profile avatar password certificate signature digest nonce domain proxy gateway cluster node
shard partition snapshot volume bucket archive manifest bundle chunk fragment thumbnail video
caption transcript playlist feed comment thread mention reaction badge rating review survey ticket
incident schedule calendar reminder booking slot venue guest invitation roster shift timesheet
payslip expense budget forecast sample dataset feature model score threshold ranking synonym facet
suggestion banner campaign audience segment funnel cohort experiment variant flag rollout canary
probe heartbeat lease election journal checkpoint offset topic consumer producer envelope payload
attachment draft revision diff patch conflict tombstone fixture mock stub scenario coverage linter
formatter compiler parser lexer grammar symbol scope closure pointer arena allocator pool channel
signal daemon sandbox container registry pipeline artifact runner secret vault firewall subnet
tunnel resolver redirect sitemap crawler preview tooltip sidebar toolbar shortcut gesture animation
font palette icon canvas viewport tile marker polygon geofence depot vehicle driver trip fare toll
meter sensor firmware battery device printer scanner barcode pallet crate bin lot serial warranty
claim premium quote tariff duty customs border visa passport licence permit inspection defect recall
recipe ingredient allergen portion
""".split()  # noqa: SIM905
VERBS = """
load save parse send check build merge fetch update create delete validate render resolve encode
decode schedule cancel reserve release publish archive restore refresh compute convert format group
sort split join trim round sign verify compress flush drain replay rotate prune expire renew approve
reject assign route track count sample throttle buffer stage promote migrate seed mask redact
translate normalize reconcile allocate dispatch collect inspect measure estimate rank match link
attach detach lock unlock pause resume mirror warm
""".split()  # noqa: SIM905
ADJECTIVES = """
new old empty large small pending failed stale nested remote local shared public internal legacy
duplicate partial nightly weekly manual default optional raw signed expired hidden active idle slow
urgent foreign regional primary secondary temporary orphaned malformed oversized anonymous recurring
overdue archived inbound outbound upstream downstream cached sorted encrypted compressed unpaid
disputed frozen guest premium
""".split()  # noqa: SIM905

_SYLLABLES = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]
_COINED = 30_000


class Zipf:
    """Draws the word of rank n about n times less often than the first."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._weights = list(accumulate(1 / (rank + 3) for rank in range(len(words))))

    def __call__(self, chance: Random) -> str:
        return chance.choices(self._words, cum_weights=self._weights)[0]


def _coined() -> list[str]:
    """The long tail: what a project calls its services, vendors and formats."""
    chance = Random(0)
    words = (
        "".join(chance.choices(_SYLLABLES, k=3)) + chance.choice("nrlxk") for _ in range(_COINED)
    )
    return list(dict.fromkeys(words))


_TAIL = _coined()
noun = Zipf(NOUNS + _TAIL)
common_noun = Zipf(NOUNS)
name = Zipf(_TAIL)
verb = Zipf(VERBS)
adjective = Zipf(ADJECTIVES)
