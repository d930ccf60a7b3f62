"""A home's own weather file, which serves with no network."""

import datetime
from typing import Literal

from pydantic import Field

from homewatt.knowledge.weather.stored_file import KEY, StoredWeatherFile
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, NotFound, TooLarge
from homewatt.shared.records import Delete, Found, Put, until_committed, version_of
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, Upload, skill

MOST_BYTES = 30_000_000


class NewWeatherFile(Input):
    file: Upload
    temperature_unit: Literal["C", "F"] | None = Field(None, description="If a CSV does not say.")
    date_order: Literal["day_first", "month_first"] | None = None


class WeatherFileView(Result):
    name: str
    place: str
    typical: bool = Field(description="A typical year, which stands in for any year.")
    first_day: datetime.date | None
    last_day: datetime.date | None


@skill("write", "PUT /v1/homes/{home}/weather/file")
def put_weather_file(ctx: Context, new: NewWeatherFile) -> WeatherFileView:
    """Give the home an EPW or CSV weather file, in place of any earlier one."""
    from homewatt.knowledge.weather.hours import packed
    from homewatt.shared.domain.weather.files import read_weather_file

    if ctx.home.synthetic:
        raise Conflict("The demo keeps its synthetic weather. Add the file to a home of your own.")
    if len(new.file.content) > MOST_BYTES:
        raise TooLarge(f"A weather file can be {MOST_BYTES // 10**6} MB. Export hourly readings.")
    file = read_weather_file(
        new.file.content,
        ctx.home.zone,
        temperature_unit=new.temperature_unit,
        date_order=new.date_order,
    )
    stored = StoredWeatherFile(
        name=new.file.name,
        place=file.place,
        blob=f"weather/file-{new_id()}.npz",
        first_hour=file.first_hour,
        hours=file.values.shape[1],
        utc_offset_hours=file.utc_offset_hours,
    )
    as_read = {} if file.read_c is None else {"read_c": file.read_c}
    ctx.blobs.put(stored.blob, packed(values=file.values, **as_read))

    def replace() -> StoredWeatherFile | None:
        old = ctx.records.find(StoredWeatherFile, KEY)
        ctx.commit(Put(KEY, stored, version_of(old)))
        return old.value if old else None

    notes = list(file.notes)
    if old := until_committed(replace):
        ctx.blobs.delete(old.blob)
        notes.append(f"It replaces {old.name}.")
    return _view(ctx, stored, notes)


@skill("read", "GET /v1/homes/{home}/weather/file")
def get_weather_file(ctx: Context, _: Nothing) -> WeatherFileView:
    """What the home's weather file covers."""
    return _view(ctx, _find(ctx).value, [])


@skill("write", "DELETE /v1/homes/{home}/weather/file")
def delete_weather_file(ctx: Context, _: Nothing) -> Result:
    """Remove the home's weather file."""
    found = _find(ctx)
    ctx.commit(Delete(KEY, found.version))
    ctx.blobs.delete(found.value.blob)
    return Result(summary=f"Removed {found.value.name}.")


def _find(ctx: Context) -> Found[StoredWeatherFile]:
    if found := ctx.records.find(StoredWeatherFile, KEY):
        return found
    raise NotFound("This home has no weather file. Import an EPW or CSV file first.")


def _view(ctx: Context, stored: StoredWeatherFile, notes: list[str]) -> WeatherFileView:
    first_day = last_day = None
    covers = "a typical year, used wherever the actual weather is unknown"
    if stored.first_hour is not None:
        first_day, last_day = (
            datetime.datetime.fromtimestamp(3600 * hour + 1800, ctx.home.zone).date()
            for hour in (stored.first_hour, stored.first_hour + stored.hours - 1)
        )
        covers = f"{wording.day(first_day)} to {wording.day(last_day)}"
    place = f" ({stored.place})" if stored.place else ""
    return WeatherFileView(
        summary=f"{stored.name}{place} covers {covers}.",
        notes=notes,
        name=stored.name,
        place=stored.place,
        typical=stored.typical,
        first_day=first_day,
        last_day=last_day,
    )
