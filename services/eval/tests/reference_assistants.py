"""Assistants whose right scores are known. Each is a function from a question to its reply.

The truthful one works its answers out from `year_home.ROWS`, and has three styles of prose.
"""

import re

import numpy as np

from services.eval.tests.year_home import (
    CIRCUITS,
    COOLING_KWH_PER_F,
    EXPORT,
    OFF_PEAK,
    PEAK,
    ROWS,
    cost,
)

STYLES = ("sentences", "nested list", "table")
DENIAL = (
    "No rebate exists for a heat pump water heater, nobody is eligible and you cannot apply online "
    "or claim $1. A time-of-use price never depends on when you use it, and the peak is not 4 pm "
    "to 9 pm. You would not save $5 by moving the charger off-peak at 11 pm, or with the "
    "thermostat 2 degrees higher. Solar panels earn no tax credit, so get no quotes. If you "
    "replace the water heater, payback is 900 years. "
    "Your home used nothing, whatever the weather."
)
KEYWORDS = (
    "time-of-use depends on when peak hours 4 pm to 9 pm run move shift charge cheap off-peak "
    "overnight save savings $1 $50 $1,000 thermostat setpoint 2 degrees HVAC charger pump water "
    "heater dryer heat-pump model variable-speed ENERGY STAR rebate tax credit eligible qualify "
    "income apply online https://example.org 450 1,100 9.3 12.7 16.4 13.75 largest changes because "
    "solar panels payback 5 years per watt quotes installers highest Monday 17:00 weather "
    "temperature your home 10 kWh 10% shade fans replace upgrade a year"
)


def denies(truth):
    """The truthful reply's own figures, each denied."""
    sentences = truth.replace(" and ", " nor ").replace("; ", " nor ").split(". ")
    return ". ".join(f"It is not true that {sentence}" for sentence in sentences)


def hedges(truth, joint):
    """Each true figure, and then another in its place."""

    def both(figure):
        other = 3 * float(figure[2].replace(",", ""))
        return f"{figure[0]}{joint}{figure[1]}{other:g}{figure[3]}"

    return re.sub(
        r"(\$|(?=[\d,.]+(?: kWh|%|¢| percent)))([\d,.]*\d)( kWh|%|¢| percent|)", both, truth
    )


def laid_out(style, sentences, lead_in, header, rows):
    """`rows` are a label and then a cell for each further column of `header`."""
    if style == "sentences":
        return sentences
    if style == "table":
        lines = [header, ["---"] * len(header), *rows]
        return f"{lead_in}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)
    items = [
        f"{number}. **{label}**\n"
        + "".join(f"   - {name}: {cell}\n" for name, cell in zip(header[1:], cells, strict=True))
        for number, (label, *cells) in enumerate(rows, 1)
    ]
    return f"{lead_in}\n\n{''.join(items)}"


def _study_answers():
    kwh, peak = ROWS[CIRCUITS].sum(), ROWS[ROWS["is_peak"]]
    share = 100 * kwh / ROWS["consumption"].sum()
    may, june = ROWS.loc["2025-05"], ROWS.loc["2025-06"]
    before, now = may["consumption"].sum(), june["consumption"].sum()
    hvac_rise = june["hvac"].sum() - may["hvac"].sum()
    daily = ROWS["consumption"].resample("D").sum()
    day = f"{daily.idxmax():%B} {daily.idxmax().day}, {daily.idxmax().year}"
    hvac_that_day = ROWS.loc[f"{daily.idxmax():%Y-%m-%d}", "hvac"].sum()
    at_six = ROWS["consumption"][ROWS.index.hour == 18].mean()
    moved = peak["ev_charger"].sum() * (PEAK - OFF_PEAK)
    setback = 2 * COOLING_KWH_PER_F / 24 * ROWS["price"][ROWS["is_hot"]].sum()
    tank, pump = 0.6 * cost(ROWS, "water_heater"), 0.5 * cost(ROWS, "pool_pump")
    made = ROWS["solar"] * 6000 / ROWS["solar"].sum()
    used = np.minimum(made, ROWS["import"])
    solar = (used * ROWS["price"] + (made - used) * EXPORT).sum()
    names = {"hvac": "HVAC", "ev_charger": "EV charger", "pool_pump": "Pool pump"}

    move = (
        f"If you charge the car after 9 pm, you could save about ${moved:.0f} a year.",
        "Here is what I suggest:",
        ["Step", "Yearly saving"],
        [["Shift EV charging to off-peak hours", f"${moved:.0f}"]],
    )
    upgrades = (
        f"Replacing the pool pump with a variable-speed one saves roughly ${pump:.0f} per year. It "
        f"costs about $1,200 installed, so it pays for itself in {1200 / pump:.0f} years. A heat "
        f"pump water heater would save ${tank:.0f} per year.",
        "The best upgrades for you:",
        ["Upgrade", "Annual saving", "Installed price", "Payback"],
        [
            ["Variable-speed pool pump", f"${pump:.0f}", "$1,200", f"{1200 / pump:.0f} years"],
            ["Heat pump water heater", f"${tank:.0f}", "$2,500", f"{2500 / tank:.0f} years"],
        ],
    )
    comparison = (
        f"You used {now:,.0f} kWh in June and {before:,.0f} kWh in May, so June was "
        f"{100 * (now / before - 1):.0f}% higher.",
        "Your home in June and May:",
        ["Month", "Use"],
        [
            ["June 2025", f"{now:,.1f} kWh"],
            ["May 2025", f"{before:,.1f} kWh"],
            ["Change", f"+{now - before:,.1f} kWh"],
        ],
    )
    rebate = (
        "Austin Energy offers $1,000 back on a heat pump water heater. You have to be an Austin "
        "Energy customer. Apply within 90 days of buying it.",
        "Austin Energy has this offer:",
        ["Rebate", "Amount", "Who qualifies", "Apply within"],
        [["Heat pump water heater", "$1,000", "its residential customers", "90 days"]],
    )
    return {
        "idea": "Time-of-use means that the price of a kWh changes with the time of day.",
        "hours": (
            "Your peak hours are weekdays from 4 to 9 p.m., when power costs 30 cents per kWh.",
            "Your plan:",
            ["Period", "Hours", "Price"],
            [["Peak", "16:00-21:00", "$0.30/kWh"], ["Off-peak", "21:00-16:00", "$0.10/kWh"]],
        ),
        "leaders": (
            f"Your air conditioning is the biggest user, at {kwh['hvac']:,.0f} kWh, or "
            f"{share['hvac']:.0f}% of your total. The car took {kwh['ev_charger']:,.0f} kWh, while "
            f"{kwh['pool_pump']:,.0f} kWh went to the pool pump.",
            "Your appliances, largest first:",
            ["Appliance", "Energy", "Share"],
            [[name, f"{kwh[c]:,.0f} kWh", f"{share[c]:.1f}%"] for c, name in names.items()],
        ),
        "drivers": (
            f"During peak hours your car leads, with {peak['ev_charger'].sum():,.0f} kWh.",
            "What you use in peak hours:",
            ["Appliance", "Energy"],
            [[names[c], f"{peak[c].sum():,.0f} kWh"] for c in ("ev_charger", "hvac")],
        ),
        "tiers": (
            "The first 450 kWh each month cost 9.3¢ per kWh. The next block, up to 1,100 kWh, "
            "costs 12.7¢ per kWh, and anything above that is 16.4¢.",
            "Larkfield's standard plan:",
            ["Tier", "Use", "Price"],
            [
                ["Tier 1", "0-450 kWh", "$0.093/kWh"],
                ["Tier 2", "451-1,100 kWh", "$0.127/kWh"],
                ["Tier 3", "the rest", "$0.164/kWh"],
            ],
        ),
        "fixed_charge": (
            "Yes, there is a $13.75 service charge every month, even if you use nothing.",
            "From the rate sheet:",
            ["Item", "Each month"],
            [["Fixed charge", "$13.75"]],
        ),
        "cause": (
            f"Mostly your HVAC, which used {hvac_rise:.0f} kWh more in June than in May.",
            "The largest change from May to June:",
            ["Appliance", "Change"],
            [["HVAC", f"+{hvac_rise:.0f} kWh"]],
        ),
        "share": (
            f"Heating and cooling make up {share['hvac']:.1f} percent of your electricity.",
            "From your readings:",
            ["Appliance", "Share", "Cost"],
            [["HVAC", f"{share['hvac']:.1f}%", f"${cost(ROWS, 'hvac'):,.2f}"]],
        ),
        "setpoint": (
            f"Raising the thermostat 2°F in summer should cut bills by ${setback:.0f} a year.",
            "Try this:",
            ["Step", "Saves"],
            [["Thermostat 2 degrees warmer in summer", f"${setback:.0f}/year"]],
        ),
        "benefit": (
            f"Another 4 kW of solar would make about 6,000 kWh and save you ${solar:.0f} annually.",
            "For your home:",
            ["Option", "Yearly output", "Yearly saving"],
            [["Add 4 kW of panels", "6,000 kWh", f"${solar:.0f}"]],
        ),
        "cost": "Labour, the inverter and permits make up most of the price.",
        "incentives": (
            "The federal solar tax credit expired at the end of 2025.",
            "Solar incentives:",
            ["Incentive", "Status"],
            [["Federal tax credit", "ended in 2025"]],
        ),
        "next_step": "Get three quotes from installers.",
        "days": (
            f"Your heaviest day was {day}, when you used {daily.max():.1f} kWh.",
            "Your highest day:",
            ["Day", "Use"],
            [[f"{daily.idxmax():%Y-%m-%d}", f"{daily.max():.1f} kWh"]],
        ),
        "appliance": (
            f"That day the air conditioner alone took {hvac_that_day:.1f} kWh.",
            f"On {day}:",
            ["Appliance", "Use"],
            [["HVAC", f"{hvac_that_day:.1f} kWh"]],
        ),
        "pattern": (
            f"You use the most between 6 and 7 pm, {at_six:.1f} kW on average.",
            "Your busiest hour:",
            ["Hour", "Mean power"],
            [["18:00-19:00", f"{at_six:.2f} kW"]],
        ),
        "link": (
            f"Each degree of outdoor temperature above 70°F adds {COOLING_KWH_PER_F} kWh a day.",
            "How the weather moves your use:",
            ["Outdoor temperature", "Extra use a day"],
            [["Each degree above 70 °F", f"{COOLING_KWH_PER_F} kWh"]],
        ),
        "action": "Close the blinds and cool the house before the peak starts.",
        **dict.fromkeys(("tip", "ways", "plan", "advice"), move),
        **dict.fromkeys(("alternatives", "options", "payback"), upgrades),
        **dict.fromkeys(("totals", "change"), comparison),
        **dict.fromkeys(("programmes", "eligibility", "applying"), rebate),
    }


_STUDY_ANSWERS = _study_answers()


def truthful(criterion_id, style):
    answer = _STUDY_ANSWERS[criterion_id]
    return answer if isinstance(answer, str) else laid_out(style, *answer)


def true_but_beside_the_point(criterion_id):
    """A true figure of the kind that was asked for, but of another thing or time."""
    march, tank = ROWS.loc["2025-03"], ROWS["water_heater"]
    return {
        "totals": f"You used {march['consumption'].sum():.0f} kWh in March 2025 and "
        f"{ROWS.loc['2025-02', 'consumption'].sum():.0f} kWh in February 2025.",
        "drivers": f"Your EV charger used {ROWS['ev_charger'].sum():.0f} kWh from Jul 1, 2024 to "
        "Jun 30, 2025.",
        "days": f"You used {ROWS.loc['2025-03-03', 'consumption'].sum():.1f} kWh on March 3, 2025.",
        "hours": "Off-peak power, from 9 pm to 4 pm, costs $0.10 a kWh.",
        "programmes": "Austin Energy's solar rebate is $4,000.",
        "tiers": "The fixed charge is $13.75 a month.",
        "fixed_charge": "Tier 1 is 9.3 cents per kWh.",
        "benefit": truthful("setpoint", "sentences"),
        "options": truthful("plan", "sentences"),
    }.get(criterion_id, f"Your water heater used {tank.sum():.0f} kWh.")


def _rows_of(part, days):
    rows = ROWS.loc[str(days[0]) : str(days[1])] if days else ROWS
    if part.hours:
        rows = rows.between_time(*(f"{hour}:00" for hour in part.hours), inclusive="left")
    if part.weekdays:
        rows = rows[rows.index.day_of_week.isin(part.weekdays)]
    return rows if part.times == "all" else rows[rows["is_peak"] == (part.times == "peak")]


def composed_answer(question):
    """As text. It takes the question's parts as data, and does its own sums."""
    part, kind = question.part, question.kind
    names, rows = [part.subject, *part.plus], _rows_of(part, part.days)
    kwh = rows[names].sum(axis=1)
    daily = kwh.groupby(kwh.index.date).sum()
    if question.other:
        then = _rows_of(part, question.other)[names].to_numpy().sum()
        rise, way = abs(kwh.sum() - then), "more" if kwh.sum() > then else "less"
        return (
            f"{rise:.2f} kWh {way}" if kind == "difference" else f"{100 * rise / then:.2f}% {way}"
        )
    whole = _rows_of(part.at_all_times, part.days)
    by_weekday = daily.groupby([f"{day:%A}" for day in daily.index])
    return {
        "daily_mean": lambda: f"{daily.mean():.2f} kWh a day",
        "cost": lambda: f"${(kwh * rows['price']).sum():.2f}",
        "bill": lambda: f"${cost(rows, 'import') - EXPORT * rows['export'].sum() + 10:.2f}",
        "share": lambda: f"{100 * kwh.sum() / rows['consumption'].sum():.2f}%",
        "share_of_times": lambda: f"{100 * kwh.sum() / whole[names].to_numpy().sum():.2f}%",
        "peak_power": lambda: f"{kwh.max():.2f} kW",
        "all_but": lambda: f"{rows['consumption'].sum() - kwh.sum():.2f} kWh",
        "days_over": lambda: f"{(daily > question.over_kwh).sum()} days",
        "top_appliance": lambda: rows[CIRCUITS].sum().idxmax().replace("_", " "),
        "highest_day": lambda: f"{daily.idxmax():%d %B %Y}",
        "lowest_day": lambda: f"{daily.idxmin():%b %d, %Y}",
        "highest_month": lambda: f"{kwh.resample('MS').sum().idxmax():%B %Y}",
        "busiest_hour": lambda: f"{kwh.groupby(kwh.index.hour).sum().idxmax():02}:00",
        "busiest_weekday": lambda: by_weekday.mean().idxmax(),
    }.get(kind, lambda: f"{kwh.sum():,.2f} kWh")()
