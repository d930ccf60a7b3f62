"""A home with seeded, everyday ups and downs, in which faults and changes can be planted."""

from datetime import UTC, date, datetime, time, timedelta

import numpy as np

from homewatt.analysis.readings.series import Series
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.skills import skill
from services.analysis.tests.planted import FLAT, Planted

NORTH = {"timezone": "UTC", "location": {"latitude": 33, "longitude": 0}}


class LivedIn:
    """Tables of kW, with a row for each day and a column for each hour."""

    def __init__(self, first="2018-03-01", days=120, seed=0):
        self.first, self.days = date.fromisoformat(first), days
        self.random = random = np.random.default_rng(seed)
        hour, shape = np.arange(24), (days, 24)
        self.start_s = int(datetime.combine(self.first, time(), UTC).timestamp())
        season = np.cos(2 * np.pi * (self.first.timetuple().tm_yday + np.arange(days) - 200) / 365)
        self.daily_c = 14 + 11 * season + np.convolve(random.normal(0, 2, days), [1, 1], "same")
        self.people = (hour > 6) * random.gamma(2, 0.2, shape)
        self.standby = random.normal(0.15, 0.005, shape)
        self.circuits = {
            "fridge": random.uniform(0.04, 0.06, shape),
            "well pump": (hour > 6) * (random.random(shape) < 0.4) * 0.12,
            "radon fan": random.normal(0.07, 0.001, shape),
            "dryer": (hour == 19) * 2.0 * np.ones(shape),
        }
        clouds = np.where(random.random(days) < 0.3, random.uniform(0.15, 0.7, days), 1)
        self.sunshine = np.outer(clouds, np.maximum(np.cos((hour - 11.5) * np.pi / 12), 0))
        self.solar = 5 * self.sunshine

    def row(self, day):
        return (date.fromisoformat(day) - self.first).days

    def since(self, day):
        return slice(self.row(day), None)

    def heating(self, kwh_per_degree=2.0):
        """It cycles, and rests for an hour each afternoon."""
        daily_kwh = kwh_per_degree * np.maximum(15 - self.daily_c, 0)
        share = self.random.uniform(0.5, 1.5, (self.days, 24)) * (np.arange(24) != 14)
        return daily_kwh[:, None] * share / 23

    @property
    def use(self):
        return self.people + self.standby + sum(self.circuits.values())

    def series(self, kw):
        start_s = self.start_s + 3600 * np.arange(kw.size)
        known = np.isfinite(kw.ravel())
        return Series(start_s[known], start_s[known] + 3600, kw.ravel()[known])

    def whole(self):
        return {"imported": self.series(self.use)}

    def monitored(self):
        return self.whole() | {"circuits": {n: self.series(kw) for n, kw in self.circuits.items()}}

    def csv(self):
        columns = {"import": self.use, **self.circuits}
        lines = [",".join(["start", *(f"{name} (kWh)" for name in columns)])]
        for hour, row in enumerate(zip(*(kw.ravel() for kw in columns.values()), strict=True)):
            at = datetime.fromtimestamp(self.start_s + 3600 * hour, UTC)
            lines.append(",".join([f"{at:%Y-%m-%d %H:%M}", *(f"{kwh:.4f}" for kwh in row)]))
        return "\n".join(lines).encode()

    def net_metered(self):
        net = self.use - self.solar
        return {
            "imported": self.series(np.maximum(net, 0)),
            "exported": self.series(np.maximum(-net, 0)),
        }

    def with_inverter(self):
        return self.net_metered() | {"solar": self.series(self.solar)}

    def weather(self, typical=False):
        @skill("read")
        def weather(ctx: Context, asked: GetWeather) -> HourlyWeather:
            """Planted weather."""
            first = (int(asked.start.timestamp()) - self.start_s) // 3600
            hours = np.clip(first + np.arange(asked.hours), 0, 24 * self.days - 1)
            return HourlyWeather(
                start=asked.start,
                temperature_c=self.daily_c[hours // 24].tolist(),
                ghi_w_m2=(900 * self.sunshine.ravel()[hours]).tolist(),
                dni_w_m2=[None] * asked.hours,
                dhi_w_m2=[None] * asked.hours,
                source="Planted",
                typical=typical,
            )

        return {"knowledge": [weather]}

    def served(self, start, channels, tariff=FLAT, stand_ins=None, services=("analysis",)):
        """On the morning after its last reading."""
        now = datetime.fromtimestamp(self.start_s, UTC) + timedelta(days=self.days, hours=8)
        return Planted(start(*services, now=now, stand_ins=stand_ins), tariff, NORTH, **channels)
