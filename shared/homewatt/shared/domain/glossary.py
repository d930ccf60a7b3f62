"""Energy terms, each in one plain sentence that any service's reply can use."""

# ruff: noqa: E501

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    """A whole sentence that names the term."""
    also: tuple[str, ...] = ()


def _term(names: str, meaning: str) -> Term:
    name, *also = names.split("|")
    return Term(name, meaning, tuple(also))


# fmt: off
TERMS = (
    _term("kWh|kilowatt-hour", "A kilowatt-hour (kWh) is the unit of energy on your bill: what a 1,000-watt appliance uses in one hour."),
    _term("kW|kilowatt", "A kilowatt (kW) is how fast energy is being used at one moment: 1,000 watts, or about one microwave running."),
    _term("watt", "A watt is a small unit of power: an LED bulb draws about 10, and a kettle 1,500 or more."),
    _term("tariff|rate plan", "A tariff, or rate plan, is your utility's set of prices and rules for working out your bill."),
    _term("flat rate", "A flat rate charges the same price for every kWh, whenever you use it."),
    _term("time-of-use|TOU|time-of-day", "A time-of-use (TOU) rate charges more for electricity in busy hours and less in quiet ones."),
    _term("peak hours|on-peak|peak period|peak time", "Peak hours are the times of day when a time-of-use rate charges the most."),
    _term("off-peak", "Off-peak hours are the times when a time-of-use rate charges the least, often nights and weekends."),
    _term("mid-peak|shoulder period|part-peak", "Mid-peak hours are priced between the dearest and the cheapest hours of a time-of-use rate."),
    _term("tier|tiered rate|block rate", "A tier is a block of each bill's kWh with its own price, and later blocks usually cost more."),
    _term("baseline allowance", "A baseline allowance is the amount of energy in each bill that is sold at the lowest price."),
    _term("demand charge", "A demand charge is a fee for your highest rate of use (kW) in the billing period, however briefly it lasted."),
    _term("peak demand", "Peak demand is the most power your home drew at once, usually averaged over 15 to 60 minutes."),
    _term("fixed charge|customer charge|standing charge", "A fixed charge is the part of the bill that you pay however little you use."),
    _term("minimum bill|minimum charge", "A minimum bill is the least the utility will charge for a period, even if your use comes to less."),
    _term("billing cycle", "A billing cycle is the run of days, about a month, that one bill covers."),
    _term("marginal price", "The marginal price is what one more kWh would add to your bill."),
    _term("dynamic pricing|real-time pricing|dynamic tariff", "Dynamic pricing follows the wholesale market, so the price changes every hour or half hour."),
    _term("critical peak pricing|CPP", "Critical peak pricing charges a much higher price for a few announced hours a year, in return for lower prices otherwise."),
    _term("fuel adjustment|power supply adjustment", "A fuel adjustment is a charge per kWh that passes on changes in what your utility pays for fuel and power."),
    _term("net metering|NEM", "Net metering lets each kWh that your solar panels send to the grid cancel one that you buy."),
    _term("net billing", "Net billing pays you a set price, usually below what you pay, for each kWh you send to the grid."),
    _term("feed-in tariff|export price|export rate", "An export price, or feed-in tariff, is what you are paid for each kWh you send to the grid."),
    _term("value of solar", "A value-of-solar rate credits everything your panels make at one price, and bills everything you use as usual."),
    _term("true-up", "A true-up is the yearly settling of the solar credits and charges that have built up on your account."),
    _term("self-consumption", "Self-consumption is the share of your solar energy that your home uses itself."),
    _term("self-sufficiency", "Self-sufficiency is the share of your home's use that your own solar covers."),
    _term("inverter", "An inverter turns the direct current from panels or a battery into the alternating current that a home uses."),
    _term("irradiance", "Irradiance is the strength of sunlight on a surface, about 1,000 watts a square meter at a clear summer noon."),
    _term("state of charge", "State of charge is how full a battery is, as a percentage."),
    _term("round-trip efficiency", "Round-trip efficiency is the share of the energy put into a battery that comes back out, usually about 90%."),
    _term("always-on|baseload|base load", "Always-on load, or baseload, is the power your home draws all the time, even while everyone sleeps."),
    _term("standby|phantom load|vampire load|vampire power", "Standby power, or phantom load, is what devices draw while they are switched off or idle."),
    _term("load shifting", "Load shifting is running an appliance at a cheaper time, without using less."),
    _term("peak shaving", "Peak shaving is lowering your highest rate of use, by staggering appliances or drawing on a battery."),
    _term("power factor", "Power factor is the share of the current drawn that does useful work; homes are almost never billed for it."),
    _term("smart plug", "A smart plug switches whatever is plugged into it by app or schedule, and often measures its energy."),
    _term("EER|EER2", "EER (now EER2) rates an air conditioner's efficiency on one hot day of 95 °F, not over a season; higher is better."),
    _term("load factor", "Load factor is your average power as a share of your peak power; a higher one means steadier use."),
    _term("demand response", "Demand response is being rewarded for using less for a few hours when the grid is strained."),
    _term("virtual power plant|VPP", "A virtual power plant is many homes' batteries and thermostats, steered together to support the grid."),
    _term("pre-cooling|precooling", "Pre-cooling is cooling the house a little extra before prices rise, so the air conditioner can rest afterwards."),
    _term("setpoint", "A setpoint is the temperature that a thermostat is told to hold."),
    _term("setback", "A setback is letting the temperature drift while you are away or asleep, to save energy."),
    _term("degree day|HDD|CDD", "Degree days measure how much heating or cooling the weather called for: each day adds the gap between its mean temperature and a base, usually 65 °F (18 °C)."),
    _term("HVAC", "HVAC stands for heating, ventilation and air conditioning."),
    _term("heat pump", "A heat pump heats or cools by moving heat instead of making it, so it delivers two to four times the energy it uses."),
    _term("heat pump water heater|hybrid water heater|HPWH", "A heat pump water heater warms its tank with heat from the air, on about a third of the electricity of an ordinary electric one."),
    _term("COP|coefficient of performance", "The coefficient of performance (COP) is the heat delivered for each unit of electricity used."),
    _term("SEER|SEER2", "SEER (now SEER2) rates an air conditioner's efficiency over a summer; higher is better."),
    _term("HSPF|HSPF2", "HSPF (now HSPF2) rates a heat pump's heating efficiency over a winter; higher is better."),
    _term("AFUE", "AFUE is the share of a furnace's or boiler's fuel that becomes useful heat over a year."),
    _term("UEF|uniform energy factor", "The uniform energy factor (UEF) rates a water heater's efficiency; higher is better."),
    _term("R-value", "R-value measures how well insulation resists the flow of heat; higher is better."),
    _term("U-factor|U-value", "U-factor measures how fast heat passes through a window or wall; lower is better."),
    _term("BTU|British thermal unit", "A British thermal unit (BTU) is a small amount of heat: 3,412 of them equal one kWh."),
    _term("therm", "A therm is a unit of gas energy: 100,000 BTU, or about 29.3 kWh."),
    _term("Level 2|Level 2 charger", "Level 2 charging uses a 240-volt circuit and adds roughly 20 to 40 miles of range an hour."),
    _term("smart meter", "A smart meter records your use every hour or more often, and sends it to the utility."),
    _term("Green Button", "Green Button is a standard file in which North American utilities let you download your meter readings."),
    _term("ENERGY STAR", "ENERGY STAR is a US government label for products that are more efficient than the usual model."),
    _term("payback|payback period", "Payback is how long the savings take to add up to what you spent."),
    _term("carbon intensity", "Carbon intensity is the carbon dioxide released for each kWh, which changes with the power plants that are running."),
)
# fmt: on


def terms_in(text: str) -> list[Term]:
    """In the order they first appear. Where names overlap, the longest counts."""
    return list(dict.fromkeys(_matched(found) for found in _pattern().finditer(text)))


@cache
def _names() -> list[tuple[str, Term]]:
    names = [(name, term) for term in TERMS for name in (term.name, *term.also)]
    return sorted(names, key=lambda pair: -len(pair[0]))


@cache
def _pattern() -> re.Pattern[str]:
    spellings = ("[- ]?".join(re.split("[- ]", name)) for name, _ in _names())
    return re.compile(rf"\b(?:{'|'.join(f'({spelling})' for spelling in spellings)})s?\b", re.I)


def _matched(found: re.Match[str]) -> Term:
    return _names()[(found.lastindex or 1) - 1][1]
