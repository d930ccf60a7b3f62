"""The weather in words: now, over some hours, day by day, and as it bears on energy."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import fmean

from homewatt.knowledge.weather.conditions import (
    conditions_of,
    degree_days_c,
    impact_of,
)
from homewatt.knowledge.weather.hours import Hours, hour_of
from homewatt.knowledge.weather.results import Conditions, Impact, WeatherReport
from homewatt.knowledge.weather.sources import day_start, require_some, weather_for, weather_of_days
from homewatt.knowledge.weather.units import Telling, Units, percent
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.domain.temperatures import change_in_celsius, to_celsius
from homewatt.shared.errors import NotFound
from homewatt.shared.home import Location
from homewatt.shared.results import Chart, ChartSeries, Fact

_MOST_LISTED_DAYS = 16
_SWING_C = change_in_celsius(10, "F")
_HOT_C, _FREEZING_C = to_celsius(89.5), to_celsius(32.5)  # what rounds to 90 °F and to 32 °F
_ADVICE = {
    "cooling": "Shade sunny windows and use fans; on a time-of-use rate, cool ahead of the peak.",
    "heating": "Open curtains to the sun and close them at dusk, and avoid big thermostat jumps.",
}


@dataclass(frozen=True)
class Reporter:
    ctx: Context
    elsewhere: Location | None = None

    @property
    def units(self) -> Units:
        return Units(self.ctx.home.temperature_unit == "F")

    def now(self) -> WeatherReport:
        hour = int(self.ctx.now.timestamp() // 3600)
        hours = require_some(self.ctx, weather_for(self.ctx, hour, 1, self.elsewhere), "this hour")
        found, tell = conditions_of(hours, self.ctx.today), Telling(hours.credit)
        text = f"It is {self._describe(found, tell, brief=False)}"
        return self._report(text, tell, hours, [found])

    def between(self, start: datetime, end: datetime, label: str) -> WeatherReport:
        """Part of a day, such as tonight."""
        first = hour_of(start)
        hours = weather_for(self.ctx, first, max(1, hour_of(end) - first), self.elsewhere)
        found = conditions_of(require_some(self.ctx, hours, label), start.date())
        tell = Telling(hours.credit)
        text = f"{label[0].upper()}{label[1:]}: {self._describe(found, tell, brief=False)}"
        return self._report(text, tell, hours, [found])

    def days(self, period: Period, *, degree_days: bool = False) -> WeatherReport:
        hours, days = self._days(period)
        tell = Telling(hours.credit)
        if degree_days:
            text = f"{period.label}: {self._degree_days(days, tell)}."
        elif period.days == 1:
            text = f"{self._name(period.first)}: {self._describe(days[0], tell, brief=False)}"
        elif period.last >= self.ctx.today and period.days <= _MOST_LISTED_DAYS:
            lines = (f"- {self._name(d.date)}: {self._describe(d, tell, brief=True)}" for d in days)
            text = "\n".join(lines)
        else:
            text = self._overview(period, days, tell)
        return self._report(text, tell, hours, days)

    def impact(self, period: Period) -> WeatherReport:
        hours, days = self._days(period)
        impacts = [impact for day in days if (impact := impact_of(day))]
        tell = Telling(hours.credit)
        if len(impacts) > _MOST_LISTED_DAYS:
            return self._report(self._overview(period, days, tell), tell, hours, [*impacts])
        lines = [f"- {self._name(day.date)}: {self._effect(day, tell)}" for day in impacts]
        closing = [*self._swing(impacts, tell)]
        for need, advice in _ADVICE.items():
            if any(getattr(day, need) in ("high", "extreme") for day in impacts):
                closing.append(advice)
        text = "\n".join(lines) if len(lines) > 1 else lines[0].removeprefix("- ")
        return self._report(f"{text}\n\n{' '.join(closing)}".strip(), tell, hours, [*impacts])

    def _days(self, period: Period) -> tuple[Hours, list[Conditions]]:
        if self.ctx.home.synthetic and (period.first - self.ctx.today).days > _MOST_LISTED_DAYS:
            raise NotFound("Forecasts reach about 15 days ahead. Ask about nearer days.")
        hours = weather_of_days(self.ctx, period.first, period.last, self.elsewhere)
        require_some(self.ctx, hours, period.label)
        dates = [period.first + timedelta(days=n) for n in range(period.days + 1)]
        days = [
            conditions_of(hours.part(day_start(self.ctx, day), day_start(self.ctx, after)), day)
            for day, after in pairwise(dates)
        ]
        known = sum(day.high_c is not None for day in days)
        if not known:
            raise NotFound(
                f"Too few hours of {period.label} have weather. Ask about other days.",
                code="NO_WEATHER",
            )
        if known < len(days):
            hours.notes.append(f"Only {known} of these {len(days)} days have weather.")
        return hours, days

    def _name(self, day: date) -> str:
        near = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}.get((day - self.ctx.today).days)
        year = "" if day.year == self.ctx.today.year else f", {day.year}"
        return f"{near or f'{day:%A}'}, {day:%b} {day.day}{year}"

    def _temperatures(self, found: Conditions, tell: Telling) -> str:
        if found.high_c is None or found.low_c is None:
            return "no temperature"
        if found.high_c == found.low_c:
            return tell(self.units.temperature("Temperature", found.high_c))
        high = tell(self.units.temperature("High", found.high_c))
        return f"high {high}, low {tell(self.units.temperature('Low', found.low_c))}"

    def _describe(self, found: Conditions, tell: Telling, *, brief: bool) -> str:
        parts = [self._temperatures(found, tell), *filter(None, [found.condition])]
        if found.rain_chance_percent is not None and (found.rain_chance_percent or not brief):
            parts.append(
                f"{tell(percent('Chance of rain', found.rain_chance_percent))} chance of rain"
            )
        if found.precipitation_mm and found.precipitation_mm >= 0.25:
            parts.append(f"{tell(self.units.rainfall(found.precipitation_mm))} of precipitation")
        details = []
        if found.feels_like_c is not None and found.high_c == found.low_c:
            details.append(
                f"feels like {tell(self.units.temperature('Feels like', found.feels_like_c))}"
            )
        if found.humidity_percent is not None and not brief:
            details.append(f"humidity {tell(percent('Humidity', found.humidity_percent))}")
        if found.wind_m_s is not None and not brief:
            details.append(f"wind {tell(self.units.wind(found.wind_m_s))}")
        if found.cloud_cover_percent is not None and not brief:
            details.append(f"cloud cover {tell(percent('Cloud cover', found.cloud_cover_percent))}")
        more = ", ".join(details)
        return f"{', '.join(parts)}." + (f" {more[0].upper()}{more[1:]}." if more else "")

    def _effect(self, day: Impact, tell: Telling) -> str:
        needs = {"cooling": day.cooling, "heating": day.heating}
        called_for = [f"{level} need for {kind}" for kind, level in needs.items() if level != "low"]
        need = wording.listing(called_for) or "little need for heating or cooling"
        text = f"{self._temperatures(day, tell)}, so {need}."
        if day.sunshine_kwh_m2 is None:
            return text
        sun = tell(Fact(name="Sunshine", value=round(day.sunshine_kwh_m2, 1), unit="kWh/m²"))
        return (
            f"{text} The sky is {day.solar} for solar ({sun})."
            if day.solar
            else f"{text} Sunshine: {sun}."
        )

    def _swing(self, days: list[Impact], tell: Telling) -> list[str]:
        for before, day in pairwise(days):
            change_c = (day.high_c or 0) - (before.high_c or 0)
            if abs(change_c) >= _SWING_C:
                by = tell(self.units.difference("Change in the high", abs(change_c)))
                way = "warmer" if change_c > 0 else "colder"
                return [f"{day.date:%A} is {by} {way} than the day before."]
        return []

    def _overview(self, period: Period, days: list[Conditions], tell: Telling) -> str:
        units = self.units
        highs = {day.date: day.high_c for day in days if day.high_c is not None}
        lows = {day.date: day.low_c for day in days if day.low_c is not None}
        hottest, coldest = max(highs, key=highs.__getitem__), min(lows, key=lows.__getitem__)
        mean_high = tell(units.temperature("Mean high", fmean(highs.values())))
        mean_low = tell(units.temperature("Mean low", fmean(lows.values())))
        sentences = [
            f"{period.label}: highs averaged {mean_high} and lows {mean_low}.",
            f"The warmest day was {wording.day(hottest)}, at "
            f"{tell(units.temperature('High', highs[hottest]))}, and the coldest was "
            f"{wording.day(coldest)}, at {tell(units.temperature('Low', lows[coldest]))}.",
        ]
        hot = tell(Fact(name="Hot days", value=sum(high >= _HOT_C for high in highs.values())))
        icy = tell(
            Fact(name="Freezing days", value=sum(low < _FREEZING_C for low in lows.values()))
        )
        hot_limit = "90 °F" if units.imperial else "32 °C"
        sentences.append(f"Days reaching {hot_limit}: {hot}. Days down to freezing: {icy}.")
        rain = [day.precipitation_mm for day in days if day.precipitation_mm is not None]
        if len(rain) == len(highs):
            sentences.append(f"Precipitation came to {tell(units.rainfall(sum(rain)))}.")
        return " ".join([*sentences, f"That makes {self._degree_days(days, tell)}."])

    def _degree_days(self, days: list[Conditions], tell: Telling) -> str:
        heating, cooling = (
            tell(Fact(name=f"{kind} degree days", value=self.units.difference("", total).value))
            for kind, total in zip(("Heating", "Cooling"), degree_days_c(days), strict=True)
        )
        base = "65 °F" if self.units.imperial else "18.3 °C"
        return f"{heating} heating and {cooling} cooling degree days (base {base})"

    def _report(
        self, text: str, tell: Telling, hours: Hours, days: list[Conditions]
    ) -> WeatherReport:
        place = self.elsewhere or self.ctx.home.location
        return WeatherReport(
            summary=f"Going by a typical year:\n\n{text}" if hours.typical else text,
            facts=tell.facts,
            notes=[*hours.notes, f"{hours.credit}."],
            chart=self._chart(days) if len(days) > 1 else None,
            place=place.name or None if place else None,
            source=hours.credit,
            typical=hours.typical,
            conditions=days,
        )

    def _chart(self, days: list[Conditions]) -> Chart:
        def line(name: str, celsius: list[float | None]) -> ChartSeries:
            values = [None if c is None else self.units.temperature(name, c).value for c in celsius]
            return ChartSeries.model_validate({"name": name, "values": values})

        return Chart(
            kind="line",
            title="Daily high and low",
            unit=self.units.degrees,
            x=[str(day.date) for day in days],
            series=[line("High", [d.high_c for d in days]), line("Low", [d.low_c for d in days])],
        )
