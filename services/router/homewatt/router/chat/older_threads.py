"""Format 1 kept what analysis had understood as loose fields. Format 2 keeps a typed request."""

from typing import Any

from pydantic import ValidationError

from homewatt.shared.contracts.query import WEEKDAYS, Query

_OF_FIGURES = ("usage_total", "appliance_usage", "compare_periods", "bill", "solar", "peak_hours")
_MEASURES: dict[str | None, dict[str, Any]] = {
    "daily_mean": {"per": "day"},
    "mean_kw": {"quantity": "power"},
    "peak_kw": {"quantity": "peak_power"},
}


def with_request(thread: dict[str, Any]) -> dict[str, Any]:
    """A thread that was about no figure keeps its words, and its next message starts afresh."""
    asked = thread.get("focus", {}).get("particulars")
    upgraded = thread | {"asks": bool(thread.get("choices"))}
    if not asked or thread["intent"] not in _OF_FIGURES:
        return upgraded
    try:
        query = _query(asked, is_bill=thread["intent"] == "bill")
    except ValidationError:  # it had been refused, or asked about
        return upgraded
    return upgraded | {"request": query.model_dump(mode="json"), "things": query.of}


def _query(asked: dict[str, Any], is_bill: bool) -> Query:
    measure, flow = asked.get("measure"), asked.get("flow")
    named = asked.get("circuits") or [flow] * (flow in ("solar", "import", "export", "net"))
    fields = {
        "less" if asked.get("excluding") else "of": named,
        "periods": asked.get("periods", []),
        "hours": [
            {"start": window["start_minute"] / 60, "end": window["end_minute"] / 60}
            for window in asked.get("windows", [])
        ],
        "weekdays": [WEEKDAYS[d] for kind in asked.get("day_types", []) for d in kind["weekdays"]],
        "quantity": "cost" if is_bill or asked.get("money") else "energy",
    }
    if asked.get("priced_hours") and not fields["hours"]:
        fields["priced"] = "off_peak" if asked.get("off_peak") else "peak"
    if measure in ("highest", "lowest"):
        fields |= {"by": asked.get("by") or "day", "statistic": measure}
    return Query.model_validate(fields | _MEASURES.get(measure, {}))
