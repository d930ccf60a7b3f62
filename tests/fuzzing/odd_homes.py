"""Homes whose data is valid but odd, in which every question must still get an answer."""

from datetime import datetime, timedelta
from itertools import cycle

from tests.fuzzing.sound_requests import SOUND, TARIFF

QUESTIONS = [
    *("What was my last bill?", "How can I save money?", "When do I use the most?"),
    *("Why did my bill go up?", "Which appliances cost the most?", "Is solar worth it?"),
    *("Charge the car by 7am", "What if I set the thermostat 2 degrees higher?"),
]


def readings(columns, values, *, first="2025-05-01", minutes=60, count=1800):
    start, step = datetime.fromisoformat(first), timedelta(minutes=minutes)
    rows = (
        f"{start + n * step:%Y-%m-%dT%H:%M}Z,{start + (n + 1) * step:%Y-%m-%dT%H:%M}Z,{value}"
        for n, value in zip(range(count), cycle(values))
    )
    return "\n".join([f"start,end,{columns}", *rows]).encode()


CIRCUITS = "import_kwh,HVAC (kWh),EV charger (kWh),Pool pump (kWh)"
READINGS = {
    "zeros": readings(CIRCUITS, ["0,0,0,0"]),
    "tiny": readings(CIRCUITS, ["1e-300,1e-300,0,0", "0,0,0,1e-12"]),
    "huge": readings(CIRCUITS, ["9000,8000,1,1", "1,0,9000,0"]),
    "vast": readings("import_kwh", ["900000"]),
    "one-interval": readings(CIRCUITS, ["1,1,1,1"], first="2025-07-14T12:00", count=1),
    "two-minutes": readings("import_kwh", ["0.01"], minutes=1, count=2),
    "seven-minutes": readings(CIRCUITS, ["0.1,0,0.1,0"], first="2025-07-01", minutes=7),
    "daily": readings(CIRCUITS, ["20,5,5,5"], first="2024-07-01", minutes=1440, count=379),
    "monthly": readings("import_kwh", ["900"], first="2023-07-01", minutes=43_200, count=24),
    "mostly-gaps": readings(CIRCUITS, ["1,1,,", *[",,,"] * 48, ",,1,"]),
    "export-only": readings("export_kwh", ["1"]),
    "solar-only": readings("solar_kwh", ["0", "2"]),
    "circuits-only": readings("HVAC (kWh),Fridge (kWh)", ["1,0.1"]),
    "sells-more-than-it-makes": readings("import_kwh,export_kwh,solar_kwh", ["0,5,1"]),
    "long-ago": readings(CIRCUITS, ["1,0.5,0,0"], first="1990-01-01"),
    "to-come": readings("import_kwh", ["1"], first="2025-07-15"),
}
TARIFFS = [
    {"tariff": TARIFF},
    {"tariff": {"energy": 0}},
    {"tariff": {"energy": -0.5, "fixed": -10}, "export_price": -1, "metering": "net_billing"},
    {"tariff": {"energy": 1e6, "fixed": 1e6, "demand": 1e6}, "price_unit": "per_kwh"},
    {"example": "austin-energy"},
    {"example": "demo-demand", "metering": "net_metering"},
    {"example": "demo-ev-nights", "effective_from": "2025-07-10"},
    {"example": "demo-flat", "effective_from": "2030-01-01"},
    None,
]
ZONES = ["America/Chicago", "Asia/Kathmandu", "Pacific/Kiritimati", "Australia/Lord_Howe"]
RATINGS = [{}, {}, {"power_kw": 0.01, "capacity_kwh": 0.1}, {"power_kw": 100, "capacity_kwh": 500}]


def ask_in_odd_homes(app, chance, names=READINGS):
    """Each set of readings meets a tariff, a zone and devices that are drawn by chance."""
    asked = [
        (method, path, SOUND.get(operation["operationId"], {}))
        for method, path, operation in app.operations()
        if path.count("{") == path.count("{home}") == 1 and (method == "GET" or "/plans" in path)
    ]
    for name in names:
        own, home = {"home": name}, "/v1/homes/{home}"
        place = {
            "latitude": chance.choice([30, 90, -90, 0]),
            "longitude": chance.choice([-97, 180]),
        }
        settings = {"timezone": chance.choice(ZONES), "billing_day": chance.choice([1, 15, 31])}
        app.send("PUT", home, own | settings | {"location": place})
        app.send("POST", f"{home}/readings", own | {"file": ("odd.csv", READINGS[name])})
        if tariff := chance.choice(TARIFFS):
            app.send("PUT", f"{home}/tariff", own | tariff)
        for kind in ("hvac", "ev_charger", "water_heater", "battery", "pool_pump"):
            device = {"device": kind, "kind": kind} | chance.choice(RATINGS)
            app.send("PUT", home + "/devices/{device}", own | device)
        for method, path, arguments in asked:
            app.send(method, path, own | arguments)
        app.send("POST", f"{home}/plans", own)
        for message in QUESTIONS:
            app.send("POST", f"{home}/chat", own | {"message": message})
        app.send("DELETE", home, own)
