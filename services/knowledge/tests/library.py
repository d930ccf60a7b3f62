"""Documents to search, and ways to add and ask."""

from homewatt.router.understanding.lookups import READER, from_documents
from homewatt.router.understanding.said import Said, Thread
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from services.knowledge.tests.pdfs import Text, lines, pdf

LEASE = b"""---
title: Lease for 12 Elm Street
date: 2026-03-01
---
## Repairs
The tenant must report faults within a week. The landlord pays for repairs to the furnace and the
water heater. The garden is watered on Tuesdays. Keys are returned to the office. Bicycles go in
the shed.

## Animals
Cats and dogs are not allowed without written consent.

## Deposit
The security deposit is $900, under reference QX-4471.
"""
MANUAL = pdf(
    [Text("Cleaning", 720, size=16), *lines("Rinse the filter under running water every month.")],
    [Text("Noise", 720, size=16), *lines("A rattling sound means that the spray arm is loose.")],
    title="Dishwasher manual",
    created="20190504",
)


def add(harness, home, name="lease.md", content=LEASE, **form):
    path = f"{home}/documents"
    added = harness.api.send("POST", path, files={"file": (name, content)}, data=form).json()
    harness.settle()
    return added["id"]


def search(harness, home, question, **options):
    return harness.api.get(f"{home}/search", {"q": question, **options})["passages"]


def ask(harness, message, intent="concept", after=None, home="default"):
    """As the router would, once the intent is known. The answer keeps its request for `after`."""
    ctx = harness.context("router", home)
    last = after and Thread(message="", intent=intent, request=after.request)
    said = Said(ctx, message, intent, last=last)
    read = from_documents if intent == "document" else READER.read
    reading = (last and READER.patch(said, last)) or read(said)
    if reading.doubt:
        return Answer(text=reading.doubt.question, asks=True, request=reading.request)
    question = AnswerQuestion(request=reading.request, message="", intent=reading.intent)
    answer = ctx.ask(question, service="knowledge")
    answer.request = answer.request or reading.request
    return answer


PRICES = b"""# Oakdale Light prices

## Blocks
Homes are billed in blocks:

| Block | Use | Price |
|---|---|---|
| Block 1 | first 300 kWh | 7.4 cents |
| Block 2 | next 300 kWh | 8.4 cents |
| Block 3 | next 300 kWh | 9.4 cents |
| Block 4 | the rest | 11.2 cents |

## Customer charge
Every home pays a customer charge of $9.75 a month.

## Thermostat rebate
We pay a rebate of $85 for a smart thermostat.

## Water heater temperature
Set your water heater to 130 \xc2\xb0F.
"""
