"""What autopilot keeps from one look to the next, and its record of each day."""

from datetime import date, datetime, time

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.autopilot.plan import Plan
from homewatt.control.planning.home.day import STEP
from homewatt.control.proposals import timing
from homewatt.control.proposals.mandate import PREFIX
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import DeviceIntent, NeedAtRisk
from homewatt.shared.domain.battery.policy import Mode
from homewatt.shared.home import Home
from homewatt.shared.records import NEW, Found
from homewatt.shared.stored import Stored

KEY, DAYS, WATCHED_DAYS = f"{PREFIX}memory", "ledger/", "watched/"


class Seen(BaseModel):
    """One device, as of the last look."""

    percent: float | None = None
    is_plugged_in: bool = True
    plugged_in_at: AwareDatetime | None = None
    idle_since: AwareDatetime | None = None
    left_alone_until: AwareDatetime | None = None
    due_at: AwareDatetime | None = None
    met_at: AwareDatetime | None = None
    given_kwh: float = Field(0, description="Since its last deadline.")
    imagined_kwh: float = Field(0, description="What watching only has added to that.")
    imagined_percent: float | None = Field(None, description="A watched battery's, had it obeyed.")
    own_mode: str | None = Field(None, description="A battery's, under whatever is held.")

    def forget_what_was_imagined(self) -> None:
        self.given_kwh -= self.imagined_kwh
        self.imagined_kwh, self.imagined_percent = 0, None


class Memory(Stored):
    looked_at: AwareDatetime | None = None
    audit_key: str = Field("", description="The last entry that has been read.")
    proposal_id: str | None = None
    planned_on: str = Field("", description="What the plan rests on that can change at any look.")
    plan: Plan | None = None
    seen: dict[str, Seen] = {}
    aside: list[DeviceIntent] = Field([], description="The devices that are not being steered.")
    risks: list[NeedAtRisk] = []
    announced: list[NeedAtRisk] = []
    problem: str = ""
    notes: list[str] = []
    is_guarded: bool | None = Field(None, description="Whether the hub took the last watchdog.")
    script_until: AwareDatetime | None = Field(None, description="If one is yet to be called off.")
    reminded_of: str = Field("", description="The mandate whose end has been announced.")


class Quarter(BaseModel):
    """By device. A thermostat's `kwh` is modelled, and is only what steering it added."""

    expected_kwh: float = Field(description="The home's forecast, with nothing steered.")
    kwh: dict[str, float] = {}
    ready: list[str] = Field([], description="The chargers and pumps that could have run.")
    arrived: list[str] = Field(
        [], description="Those whose need began: at a plug-in or a deadline."
    )
    battery_percent: float | None = None
    battery_follows: bool = Field(False, description="The home, for all of the quarter hour.")
    imagined_setting: tuple[Mode, float] | None = Field(None, description="A watched battery's.")


class Steered(BaseModel):
    kind: str
    is_metered: bool = Field(description="A simulated device's use is not in the readings.")
    is_assumed: bool = Field(False, description="With no sensor, it draws what it is set to.")
    is_watched: bool = Field(False, description="It ran itself, and an imagined twin was steered.")
    power_kw: float
    capacity_kwh: float = 0
    efficiency: float = 1
    reserve_percent: float = 0


class Happening(BaseModel):
    at: AwareDatetime
    device: str
    text: str
    doing: str = Field("", description="What the device began to do, if that is the news.")


class DayRecord(Stored):
    """Quarter hours are counted from local midnight. One that was not steered is absent.

    Those that were only watched are in a book of their own, so that they never pass for real.
    """

    day: date
    devices: dict[str, Steered] = {}
    quarters: dict[int, Quarter] = {}
    planned_kwh: dict[int, float] = Field({}, description="From the day's first plan.")
    happenings: list[Happening] = []
    needs_met: int = 0
    needs_missed: int = 0


def find_memory(ctx: Context) -> Found[Memory]:
    return ctx.records.find(Memory, KEY) or Found(KEY, Memory(), NEW)


def find_day(ctx: Context, day: date, book: str = DAYS) -> Found[DayRecord]:
    key = f"{book}{day}"
    return ctx.records.find(DayRecord, key) or Found(key, DayRecord(day=day), NEW)


def quarter_of(instant: datetime, day: date, home: Home) -> int:
    return (instant - timing.instant_of(day, time(), home.zone)) // STEP
