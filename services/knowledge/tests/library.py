"""Documents to search, and ways to add and ask."""

from homewatt.shared.contracts.turns import AnswerQuestion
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
    follows = {"follows": "answer", "focus": after.focus} if after else {}
    question = AnswerQuestion(message=message, intent=intent, **follows)
    return harness.context("router", home).ask(question, service="knowledge")
