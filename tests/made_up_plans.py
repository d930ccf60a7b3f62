"""Invented utilities and prices, in the shapes that each catalogue publishes."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.catalogue_server import CatalogueServer, ratebook_files

LONDON = ZoneInfo("Europe/London")
EVERY_DAY = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
ALL_DAY, EVENINGS = [0] * 24, [0] * 16 + [1] * 5 + [0] * 3
ZIP_TABLE = """\ufeffzip,state,eiaid,UtilName,SUBRGN,Predominant Utility
94000,CA,22,Town of Fogbank,CAMX,0
94000,CA,11,Bayside Gas & Electric Co.,CAMX,1
94001,CA,11,Bayside Gas & Electric Co.,CAMX,1
94002,CA,9011,Bayside Gas & Electric Co [Holdings Inc],CAMX,1
94003,CA,22,Town of Fogbank,CAMX,1
97000,OR,11,Bayside Gas & Electric Co.,NWPP,1
73000,TX,33,Prairie Light,ERCT,1
""".encode()


def ratebook_plan(name, periods, weekday=ALL_DAY, weekend=None, eia_id=11, **fields):
    """Each period is a price, or a list of tiers as (price, kWh a day or None)."""

    def tiers(period):
        steps = period if isinstance(period, list) else [(period, None)]
        return [
            {"rate": str(price), "adj": "0", "max": kwh and str(kwh), "max_unit": "kWh daily"}
            for price, kwh in steps
        ]

    schedule = {"weekday": [weekday] * 12, "weekend": [weekend or weekday] * 12}
    return {
        "schema_version": 0,
        "identity": {"eiaid": eia_id, "plan_name": name, "tariff_type": "unknown"},
        "effective_range": {"start": "2024-01-01", "end": None},
        "energy": {"periods": [{"tiers": tiers(period)} for period in periods]},
        "fixed_charges": [{"amount": "0.50", "unit": "$/day"}],
        "metering": "none",
        "provenance": {"last_verified": "2024-06-01"},
        **fields,
        "schedule": schedule | fields.get("schedule", {}),
    }


def _entry(slug, plan, utility="Bayside Gas & Electric", state="CA", **fields):
    listed = {
        "utility_display": utility,
        "state": state,
        "plan_name": plan["identity"]["plan_name"],
    }
    return {"slug": slug, "plan": plan, "label": f"label-{slug}", **listed, **fields}


ENDED = {"start": "2019-01-01", "end": "2020-01-01"}
RATEBOOK = [
    _entry("tiered", ratebook_plan("B-1 Tiered", [[(0.30, 10), (0.40, None)]])),
    _entry("evenings", ratebook_plan("B-TOU Evenings", [0.25, 0.50], EVENINGS)),
    _entry("car", ratebook_plan("Home Charging EV2", [0.15, 0.60], EVENINGS)),
    _entry("ended", ratebook_plan("B-0 Original", [0.1], effective_range=ENDED)),
    _entry("wires", ratebook_plan("B-D", [0.12]), note="Rate ~0.12/kWh is delivery-only."),
    _entry("prairie", ratebook_plan("Prairie Flat", [0.09], eia_id=33), "Prairie Light", "TX"),
]


def urdb_record(label, name, price, year=2024, eia_id=22, **fields):
    return {
        "label": label,
        "name": name,
        "eiaid": eia_id,
        "sector": "Residential",
        "approved": True,
        "startdate": int(datetime(year, 1, 1, 12, tzinfo=UTC).timestamp()),
        "energyratestructure": [[{"rate": price}]],
        **fields,
    }


URDB = [
    urdb_record("old", "Home, Zone 1", 0.10, 2015),
    urdb_record("new", "Home, Zone 1", 0.20),
    urdb_record("next", "Home, Zone 1", 0.30, 2030),
    urdb_record("hills", "Home, Zone 2", 0.15),
    urdb_record("saver", "Saver, Zone 1", 0.18, 2016),
    urdb_record("help", "Home CARE, Zone 1", 0.11),
    urdb_record("supply", "Supply", 0.08, servicetype="Energy"),
    urdb_record("odd", "Farmhouse", 0.1, energyratestructure=[[{"max": 5}]]),
    urdb_record("draft", "Draft", 0.01, approved=False),
    urdb_record("label-tiered", "B-1 as URDB has it", 0.5, eia_id=11),
    urdb_record("extra", "B-2 Flat", 0.45, eia_id=11),
]


def times(start, end, days=EVERY_DAY):
    return {"days": days, "startTime": start, "endTime": end}


def rate(price, *windows, kind=None, **fields):
    timed = {"type": kind, "timeOfUse": list(windows)} if windows else {}
    return {"rates": [{"unitPrice": str(price)}], **timed, **fields}


def tariff_period(*rates, **fields):
    block = {"timeOfUseRates": list(rates)} if "timeOfUse" in rates[0] else {"singleRate": rates[0]}
    return {
        "startDate": "07-01",
        "endDate": "06-30",
        "dailySupplyCharge": "1.00",
        **block,
        **fields,
    }


def cdr_plan(name, *periods, brand="wattle", postcodes=("2000",), network="Citygrid", **contract):
    return {
        "planId": f"{name.replace(' ', '')}@EME",
        "displayName": name,
        "brand": brand,
        "brandName": f"{brand.title()} Energy",
        "customerType": "RESIDENTIAL",
        "lastUpdated": "2024-05-31T14:00:00Z",
        "geography": {"distributors": [network], "includedPostcodes": list(postcodes)},
        "electricityContract": {"timeZone": "LOCAL", "tariffPeriod": list(periods), **contract},
    }


_FLAT = tariff_period(rate(0.1))
_MEMBERS = [{"type": "ORG_MEMBER", "information": "Motor club members"}]
CDR = [
    cdr_plan("Basic", tariff_period(rate(0.3))),
    cdr_plan("Country", _FLAT, postcodes=["2800-2899"]),
    cdr_plan("Over the road", _FLAT, network="Westgrid"),
    cdr_plan("Club", _FLAT, eligibility=_MEMBERS),
    cdr_plan("Welcome", _FLAT, eligibility=[{"type": "NEW_CUSTOMER"}]),
    cdr_plan("Tank", _FLAT, controlledLoad=[{"singleRate": rate(0.05)}]),
    cdr_plan("Shop", _FLAT) | {"customerType": "BUSINESS"},
    cdr_plan(
        "Hello", tariff_period(rate(0.25)), brand="gum", eligibility=[{"type": "NEW_CUSTOMER"}]
    ),
    cdr_plan("Spot", tariff_period(rate(0.2)), brand="opal", terms="The price is an estimate."),
]


def _product(code, name, day_and_night=None, **fields):
    def in_london(registers, **prices):
        tariff = {"code": f"E-{registers}R-{code}-C", "standing_charge_inc_vat": 50.0, **prices}
        return {"_C": {"varying" if day_and_night else "direct_debit_monthly": tariff}}

    two = dict(zip(("day_unit_rate_inc_vat", "night_unit_rate_inc_vat"), day_and_night or ()))  # noqa: B905
    return {
        "code": code,
        "display_name": name,
        "brand": "OCTOPUS_ENERGY",
        "direction": "IMPORT",
        "single_register_electricity_tariffs": in_london(1, standard_unit_rate_inc_vat=99.0),
        "dual_register_electricity_tariffs": in_london(2, **two) if two else {},
        **fields,
    }


PRODUCTS = [
    _product("VAR-1", "Flexible Octopus", (30.0, 12.0)),
    _product("VAR-BB-1", "Flexible Octopus", brand="BULB"),
    _product("GO-1", "Octopus Go"),
    _product("AGILE-1", "Agile Octopus"),
    _product("OUTGOING-1", "Outgoing Octopus", direction="EXPORT"),
    _product("AGILE-OUTGOING-1", "Agile Outgoing Octopus", direction="EXPORT"),
]
AGILE_BEGAN = datetime(2024, 6, 21, tzinfo=LONDON)


def unit_rates(code, start, end):
    if flat := {"VAR-1": 25.0, "OUTGOING-1": 15.0}.get(code):
        return [(flat, datetime(2024, 4, 1, tzinfo=LONDON), None)]
    pence = {
        "GO-1": lambda at: 8.0 if "00:30" <= f"{at.astimezone(LONDON):%H:%M}" < "05:30" else 28.0,
        "AGILE-1": lambda at: 20.0,
        "AGILE-OUTGOING-1": lambda at: 5.0,
    }.get(code)
    step, first = timedelta(minutes=30), max(start, AGILE_BEGAN).astimezone(UTC)
    starts = [first + n * step for n in range((end - first) // step)]
    return pence and [(pence(at), at, at + step) for at in starts]


def made_up_catalogues():
    files = {**ratebook_files(RATEBOOK), "/zip.csv": ZIP_TABLE}
    return CatalogueServer(files, URDB, CDR, PRODUCTS, {"SW1A1AA": "C"}, unit_rates)
