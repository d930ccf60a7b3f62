"""A small meter file and tariff whose bills can be worked out by hand."""

from datetime import UTC, datetime, timedelta

FLAT_TARIFF = b"name: Flat\nenergy: 0.20\nfixed: 10\n"


def steady_csv(first="2024-07-01", days=31, kwh=0.5, minutes=60):
    start = datetime.fromisoformat(first).replace(tzinfo=UTC)
    times = (start + timedelta(minutes=step * minutes) for step in range(days * 1440 // minutes))
    return "\n".join(
        ["timestamp,import_kwh", *(f"{at.isoformat()},{kwh}" for at in times)]
    ).encode()
