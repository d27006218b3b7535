"""Sends one ticket to Interlock over NATS, and prints its first outcome.

usage: publish.py TICKET_ID EMAIL TEXT, with NATS_URL, NATS_USER and NATS_PASSWORD set
"""

import asyncio
import json
import os
import sys

import nats

PATIENCE_SECONDS = 60


async def main(ticket_id: str, email: str, text: str) -> None:
    tenant = os.environ["NATS_USER"]
    # `verified` is the key to a customer's records: set it only for someone who is signed in.
    ticket = {"id": ticket_id, "requester": {"email": email, "verified": "email"}, "body": text}

    async with await nats.connect(
        os.environ["NATS_URL"], user=tenant, password=os.environ["NATS_PASSWORD"]
    ) as bus:
        # A ticket system that must not miss an outcome reads with a durable consumer instead.
        outcomes = await bus.subscribe(f"interlock.outcomes.{tenant}")
        # This returns once the ticket is stored. After an error, send the same id again.
        stored = await bus.jetstream().publish(
            f"interlock.tickets.{tenant}", json.dumps(ticket).encode(), timeout=PATIENCE_SECONDS
        )
        async with asyncio.timeout(PATIENCE_SECONDS):
            async for outcome in outcomes.messages:
                if (outcome.headers or {}).get("Interlock-Intake") == str(stored.seq):
                    print(outcome.data.decode())
                    return


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    asyncio.run(main(*sys.argv[1:]))
