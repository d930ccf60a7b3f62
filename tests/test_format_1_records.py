"""Records as format 1 stored them, whose classes have since gained fields."""

import json

import pytest

from homewatt.eval.evaluations import Evaluation
from homewatt.shared.home import Home
from homewatt.shared.ports.store import Write
from homewatt.shared.runtime.jobs import Job
from homewatt.shared.workflow.state import FanOutJob

CALLER = {"role": "human", "actor": "kitchen tablet", "home": None}
BODIES = {
    Home: {"id": "a1", "name": "flat", "timezone": "Europe/Berlin", "billing_day": 14},
    Job: {"caller": CALLER},
    FanOutJob: {"work": "run", "caller": CALLER, "total": 3, "concurrency": 2, "indexes": [1, 2]},
    Evaluation: {
        "id": "e1",
        "created_at": "2026-07-14T12:00:00Z",
        "plan": {
            "matrix": {"runs": 5, "seed": 2},
            "data": {"timezone": "UTC", "clock": "2026-07-14T12:00:00Z", "template": "demo"},
            "caller": CALLER,
        },
    },
}


@pytest.mark.parametrize("kind", BODIES)
def test_it_opens_with_all_that_it_held(start, kind):
    records = start("router").host.runtime("router").context().records
    body = json.dumps({"format": 1, "data": BODIES[kind]})
    records.store.commit([Write("put", records.partition, "old", body)])
    assert records.get(kind, "old").model_dump(mode="json", exclude_unset=True) == BODIES[kind]
