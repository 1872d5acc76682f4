"""Requests on their way to agents, and answers on their way back.

The node keeps its lease throughout, so nothing here has to last: whatever Redis forgets is offered
again. Every key expires by itself.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import msgspec

from focuscrawl.agents.messages import HOLD_SECONDS, Answer, Call, CallReply, Errand, Handout
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.leases import LEASE_SECONDS
from focuscrawl.frontier.scripts import Scripts, binary

# An offer is sent within this or not at all, so a pause takes hold about this soon.
SEND_WITHIN_SECONDS = 1.0
KEEP_SECONDS = 30  # that an offer or its answer outlives its node

_encode = msgspec.msgpack.Encoder().encode
_decode_errand = msgspec.msgpack.Decoder(Errand).decode
_decode_answer = msgspec.msgpack.Decoder(Answer).decode


class Offer(NamedTuple):
    ticket: str  # unguessable, and told only to the agent that takes it
    host: str
    delay: float  # seconds until the host's next request may be sent
    errand: Errand


class Collected(NamedTuple):
    ended: dict[str, Answer | None]  # None: its agent fell silent
    agents_present: bool


class Relay:
    def __init__(self, scripts: Scripts) -> None:
        self.scripts = scripts

    # A node's side.

    def offer(self, offers: Sequence[Offer], ttl: float) -> None:
        """`ttl` is how long the agent that takes one may be silent."""
        rows = [(o.ticket, o.host, o.delay * 1000, binary(_encode(o.errand))) for o in offers]
        times = {"within": SEND_WITHIN_SECONDS, "ttl": ttl, "keep": KEEP_SECONDS}
        terms = {name: int(seconds * 1000) for name, seconds in times.items()}
        self.scripts.run("relay_offer", terms | {"offers": rows})

    def collect(self, tickets: Collection[str], withdrawn: Collection[str] = ()) -> Collected:
        ask = {"tickets": [*tickets], "withdrawn": [*withdrawn], "keep": KEEP_SECONDS * 1000}
        present, rows = self.scripts.run("relay_collect", ask)
        ended: dict[str, Answer | None] = {}
        for raw, state, answer in rows:
            ticket = raw.decode()
            if state == b"answered":
                ended[ticket] = _decode_answer(answer)
            else:
                ended[ticket] = Answer(ticket, "unsent") if state == b"unsent" else None
        return Collected(ended, bool(present))

    # The server's side.

    def exchange(self, call: Call, address: str) -> CallReply:
        """Take an agent's heartbeat and answers, and give it work."""
        about = {
            "role": "agent",
            "spiders": None,
            "only": None,
            "address": address,
            "pages": call.pages,
            "leases": len(call.holding),
        }
        report = {
            "agent": _member(call),
            "about": None if call.leaving else msgspec.json.encode(about).decode(),
            "alive": int(LEASE_SECONDS * 1000),
            "holding": call.holding,
            "answers": [(answer.ticket, binary(_encode(answer))) for answer in call.answers],
        }
        refused = self.scripts.run("relay_report", report)
        reply = self.take(call)
        reply.refused = [ticket.decode() for ticket in refused]
        return reply

    def take(self, call: Call) -> CallReply:
        want = 0 if call.leaving else call.want
        now, rows = self.scripts.run("relay_take", {"agent": _member(call), "want": want})
        return CallReply(now / 1000, [_handout(*row) for row in rows])

    def wait_for_offers(self, seconds: float = HOLD_SECONDS) -> None:
        """Blocks. Each offer wakes one caller, the one that has waited longest."""
        with self.scripts.redis() as client:
            client.blpop([key("bell")], max(seconds, 0.01))  # 0 would be for ever


def _member(call: Call) -> str:
    # No node's name has a colon, so an agent can't take a node's entry.
    return f"agent:{call.agent}"


def _handout(ticket: bytes, send_at: int, errand: Any) -> Handout:
    return Handout(ticket.decode(), send_at / 1000, _decode_errand(errand))
