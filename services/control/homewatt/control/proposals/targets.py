"""What a running plan has yet to do."""

from datetime import datetime, timedelta
from typing import Any

from homewatt.control.proposals.model import Proposal, Target

FELL_SHORT = "It fell short of a need"  # how such a flag opens


def planned_load(plan: Proposal, device_id: str) -> dict[str, Any] | None:
    return next(
        (each for each in plan.details.get("loads", []) if each["device"] == device_id), None
    )


def planned_kw(plan: Proposal, device_id: str) -> list[tuple[datetime, datetime, float]]:
    """The start, end and power of each step in which the plan has the device draw or supply."""
    if (load := planned_load(plan, device_id)) is None:
        return []
    start = datetime.fromisoformat(plan.details["start"])
    step = timedelta(minutes=plan.details["step_minutes"])
    return [(start + n * step, start + (n + 1) * step, kw) for n, kw in enumerate(load["kw"]) if kw]


def planned_kwh(plan: Proposal, device_id: str, start: datetime, end: datetime) -> float:
    return sum(
        kw * max(timedelta(0), min(end, last) - max(start, first)) / timedelta(hours=1)
        for first, last, kw in planned_kw(plan, device_id)
    )


def is_open(plan: Proposal, target: Target, instant: datetime) -> bool:
    """Whether the plan has more to do for it then. A cycle that has begun ends by itself."""
    if target.withdrawn or target.by <= instant:
        return False
    if target.kind == "cycle":
        return any(a.device == target.device and a.stage == "waiting" for a in plan.actions)
    return target.kind == "hot_water" or planned_kwh(plan, target.device, instant, target.by) > 0


def missed(target: Target, why: str) -> str:
    return f"It would miss a need of the running plan ({target.text}): {why}."
