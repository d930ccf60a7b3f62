"""Checking a mandate's terms against the devices, and wording all that it would allow."""

from dataclasses import dataclass, field
from datetime import timedelta

from homewatt.control.devices import commands, naming, units
from homewatt.control.devices.model import Device
from homewatt.control.devices.watchdog import SILENCE
from homewatt.control.planning.home.jobs import full_power_kw, kwh_per_percent
from homewatt.control.planning.home.thermal import USABLE_WATER_C
from homewatt.control.proposals.mandate import (
    JOB_KINDS,
    Mandate,
    RegularNeed,
    Terms,
    keeps_its_reserve,
)
from homewatt.control.proposals.standing import StandingApproval
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

LONGEST = timedelta(days=366)
_DAYS = {"daily": "every day", "weekdays": "on weekdays", "weekends": "at weekends"}

Bounds = tuple[float | None, float | None]
_ANY: Bounds = None, None


@dataclass
class _Leave:
    """What one device may be told, by action."""

    line: str
    actions: dict[str, Bounds]
    notes: list[str] = field(default_factory=list)


def draft_mandate(ctx: Context, asked: Terms, devices: list[Device]) -> Mandate:
    if not ctx.today <= asked.until <= ctx.today + LONGEST:
        latest = wording.day(ctx.today + LONGEST)
        raise Invalid(f"A mandate's last day is from today to {latest}. Choose such a day.")
    needs = [
        need.model_copy(update={"device": naming.named(need.device, devices).id})
        for need in asked.needs
    ]
    names = [*asked.devices, *(need.device for need in needs)]
    chosen = list({(device := naming.named(name, devices)).id: device for name in names}.values())
    if not chosen:
        raise Invalid("A mandate needs a device to run. Choose at least one.")
    if sum(device.kind == "battery" for device in chosen) > 1:
        raise Invalid("Autopilot runs one battery. Leave the others out.")
    terms = asked.model_copy(update={"needs": needs, "devices": [each.id for each in chosen]})
    mandate = Mandate(id=new_id(), terms=terms, grants=[], lines=[], proposed_at=ctx.now)
    for device in chosen:
        leave = _leave_for(ctx, device, mandate)
        mandate.lines.append(f"{device.name}: {leave.line}")
        mandate.notes += leave.notes
        mandate.grants += [
            StandingApproval(
                id=mandate.id,
                device=device.id,
                actions=[action],
                minimum=low,
                maximum=high,
                until=terms.until,
                text=mandate.lines[-1],
                granted_by="",
                granted_at=ctx.now,
            )
            for action, (low, high) in leave.actions.items()
            if device.can(action)
        ]
    _add_general_terms(mandate, chosen)
    return mandate


def _add_general_terms(mandate: Mandate, chosen: list[Device]) -> None:
    if (limit_kw := mandate.terms.import_limit_kw) is not None:
        mandate.lines.append(f"It plans to keep the home's import under {limit_kw:g} kW.")
        mandate.notes.append("The import limit is kept on a forecast. It is no circuit breaker.")
    if any(device.is_remote for device in chosen):
        kinds = {device.kind for device in chosen if device.is_remote}
        does = ["puts these devices back to normal"]
        does += ["charges a car that still needs it"] * ("ev_charger" in kinds)
        mandate.lines.append(
            f"If Homewatt is silent for {SILENCE.seconds // 60} minutes, Home Assistant "
            f"{wording.listing(does)}."
        )
    if simulated := [device.name for device in chosen if not device.is_remote]:
        mandate.notes.append(
            f"Only simulated, so nothing real moves: {wording.listing(simulated)}."
        )
    mandate.lines.append(f"It lasts through {wording.day(mandate.terms.until)}.")


def _leave_for(ctx: Context, device: Device, mandate: Mandate) -> _Leave:
    terms = mandate.terms
    needs = terms.needs_of(device.id)
    if device.kind in JOB_KINDS:
        return _for_a_job(device, needs, terms)
    if device.kind == "water_heater" and device.can("set_temperature"):
        return _for_a_tank(ctx, device, needs)
    if needs and device.kind in ("battery", "hvac"):
        raise Invalid(f"{device.name} takes no need. List it among the devices instead.")
    if device.kind == "battery":
        return _for_a_battery(ctx, device, terms)
    if device.kind == "hvac" and device.climate != "not_a_room":
        return _for_a_room(ctx, device, mandate)
    raise Invalid(
        f"Autopilot runs chargers, batteries, thermostats, water heaters, pumps and switches, and "
        f"not {device.name}. Leave it out."
    )


def _for_a_job(device: Device, needs: list[RegularNeed], terms: Terms) -> _Leave:
    full_power_kw(device)
    takes_sun = terms.spare_solar and device.kind == "ev_charger"
    if not (needs or takes_sun):
        raise Invalid(f"Say what {device.name} needs, and by when, or leave it out.")
    for need in needs:
        if need.target_percent and not kwh_per_percent(device):
            raise Invalid(f"{device.name} reports no charge. Ask for kWh or hours instead.")
        if not (need.target_percent or need.energy_kwh or need.hours):
            raise Invalid(f"How much does {device.name} need? Give a charge, kWh or hours.")
    wants = [f"{_amount(need)} {_when(need)}" for need in needs]
    wants += ["more while there is spare solar"] * takes_sun
    switches = (commands.capability_for(device, each).action for each in ("turn_on", "turn_off"))
    leave = _Leave(
        f"started and stopped to get {wording.listing(wants)}.",
        dict.fromkeys([*switches, "set_max_rate"], _ANY),
    )
    most = max((need.target_percent or 0 for need in needs), default=0)
    if most and device.can("set_charge_limit"):
        leave.actions["set_charge_limit"] = None, most
        leave.line += f" Its charge limit may be raised as far as {most:g}%."
    if device.kind == "ev_charger" and "connected" not in device.state and device.online:
        leave.notes.append(f"{device.name} does not say if a car is plugged in, so one is assumed.")
    return leave


def _for_a_tank(ctx: Context, device: Device, needs: list[RegularNeed]) -> _Leave:
    if any(need.target_percent or need.energy_kwh or need.hours for need in needs):
        raise Invalid(f"{device.name} takes no amount. Say only when the water must be hot.")
    coolest = units.shown(USABLE_WATER_C, "C", ctx.home.temperature_unit)
    hot = wording.listing([_when(need) for need in needs]) or "by 06:00 every day"
    line = f"set between {coolest} and its own setpoint, and fully hot {hot}."
    return _Leave(line, {"set_temperature": (USABLE_WATER_C, None)})


def _for_a_room(ctx: Context, device: Device, mandate: Mandate) -> _Leave:
    low, high, unit = (
        mandate.terms.comfort_min,
        mandate.terms.comfort_max,
        ctx.home.temperature_unit,
    )
    if low is None or high is None or low >= high:
        raise Invalid(f"Give the coolest and the warmest that {device.name} may be set to.")
    capability = commands.capability_for(device, "set_temperature")
    low_c, high_c = (
        float(commands.checked_value(device, capability, each, None, unit) or 0)
        for each in (low, high)
    )
    mandate.band_c = low_c, high_c
    line = (
        f"set between {low:g} and {high:g} °{unit}. It eases off from its own setpoint only around "
        "the dearest hours."
    )
    return _Leave(line, {"set_temperature": mandate.band_c})


def _for_a_battery(ctx: Context, device: Device, terms: Terms) -> _Leave:
    ratings, by_power = device.ratings, device.can("set_power")
    if not (ratings.capacity_kwh and ratings.power_kw and (by_power or device.can("set_reserve"))):
        raise Invalid(f"{device.name} needs a capacity and a power. Give those, or leave it out.")
    if terms.battery_may_export and not by_power:
        raise Invalid(f"{device.name} takes no power, so it cannot be made to sell. Turn that off.")
    sells = "may sell to the grid" if terms.battery_may_export else "never sells to the grid"
    leave = _Leave(
        f"may follow the home, hold its charge or charge from the grid, and {sells}.",
        {
            "set_power": (None if terms.battery_may_export else 0, None),
            "set_reserve": (terms.reserve_percent, None),
            "follow_home": _ANY,
        },
    )
    if terms.reserve_percent:
        leave.line += f" It keeps {terms.reserve_percent:g}% in reserve."
    if terms.wear_per_kwh:
        wear = wording.money(terms.wear_per_kwh, ctx.home.currency, 3)
        leave.line += f" Its wear counts as {wear} a kWh."
    if not by_power:
        leave.notes.append(
            f"{device.name} is steered through its reserve, so it must be allowed to charge from "
            "the grid, and be in its self-powered mode."
        )
    if not keeps_its_reserve(device, terms):
        leave.notes.append(
            f"{device.name} cannot be told a reserve, so autopilot stops it a little above that. "
            "While Homewatt is stopped, only the battery's own reserve holds."
        )
    if by_power and not device.can("follow_home"):
        leave.notes.append(f"Left to itself, {device.name} is taken to follow the home.")
    return leave


def _amount(need: RegularNeed) -> str:
    if need.target_percent:
        return f"{need.target_percent:g}%"
    return f"{need.energy_kwh:g} kWh" if need.energy_kwh else f"{need.hours:g} h of running"


def _when(need: RegularNeed) -> str:
    if isinstance(need.days, list):
        return f"by {need.by} every {wording.listing([day.title() for day in need.days])}"
    return f"by {need.by} {_DAYS[need.days]}"
