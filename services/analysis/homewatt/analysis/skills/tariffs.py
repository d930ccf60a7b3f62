"""Setting a home's tariff, explaining it, and keeping its published prices up to date."""

import json
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, Field

from homewatt.analysis.readings_store import list_imports, load_readings
from homewatt.analysis.tariffs import catalogue
from homewatt.analysis.tariffs.editing import corrected, edited
from homewatt.analysis.tariffs.explanation import TariffView, explain
from homewatt.analysis.tariffs.model import Day, PriceSeries, Rates, Tariff
from homewatt.analysis.tariffs.octopus import fetch_series
from homewatt.analysis.tariffs.options import TableOptions, TariffOptions
from homewatt.analysis.tariffs.own_format import bad_tariff, checked, document_of, tariff_from
from homewatt.analysis.tariffs.price_rows import merged
from homewatt.analysis.tariffs.store import (
    delete_tariff,
    find_tariff,
    load_tariff,
    tariff_steps,
    undo_step,
    update_tariff,
)
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.messages import Event
from homewatt.shared.records import Later
from homewatt.shared.results import Result
from homewatt.shared.skills import HomeExport, Input, Nothing, Upload, listener, skill

FEED_HISTORY = timedelta(days=400)
FEED_AHEAD = timedelta(days=2)
MOST_FEEDS = 4


class TariffSource(TariffOptions):
    """Give one of `file`, `example` and `tariff`."""

    file: Upload | None = None
    example: str | None = Field(None, max_length=200, description="A shipped tariff, by name.")
    tariff: dict[str, Any] | None = Field(None, description="In Homewatt's own format.")


class PriceFile(TableOptions):
    file: Upload


class Edit(Input):
    fields: dict[str, Any] = Field(description="In Homewatt's own format; null clears one.")
    effective_from: Day | None = None
    price_unit: Literal["per_kwh"] | None = Field(None, description="Confirms unlikely prices.")


class TariffDay(Input):
    on: Day | None = Field(None, description="Default: today.")


class Example(BaseModel):
    example: str
    name: str
    utility: str
    as_of: date | None
    source: str
    tariff: dict[str, Any]


class Examples(BaseModel):
    examples: list[Example]


class TariffChange(BaseModel):
    id: str
    at: datetime
    what: str


class TariffChanges(BaseModel):
    changes: list[TariffChange] = Field(description="The latest is first.")


class Undo(Input):
    change: str | None = Field(None, max_length=100, description="Its id. Default: the latest.")


class Undone(Result):
    billing_day: int | None = Field(
        description="The home's before a change that moved it. Set it on the home to go back."
    )


class PriceFeedCameDue(Event):
    pass


def tariffs_given(ctx: Context, source: TariffSource, *, several: bool = False) -> list[Tariff]:
    from homewatt.analysis import tariff_files as reading

    if sum(each is not None for each in (source.file, source.example, source.tariff)) != 1:
        raise Invalid("Give the tariff as one of `file`, `example` (a name) or `tariff` (JSON).")
    if source.file and several and not source.label:
        tariffs = list(reading.read_tariffs(source.file, source, ctx.home).values())
    elif source.file:
        tariffs = [reading.read_tariff(source.file, source, ctx.home)]
    elif source.tariff is not None:
        tariffs = [tariff_from(source.tariff)]
    else:
        tariffs = [catalogue.example(source.example or "")]
    return [_fetched(ctx, reading.with_options(each, source, ctx.home)) for each in tariffs]


@skill("write", "PUT /v1/homes/{home}/tariff")
def set_tariff(ctx: Context, source: TariffSource) -> TariffView:
    """Set the tariff, from URDB JSON, Homewatt's YAML, a rate table or a price series.

    With `effective_from`, earlier days keep the tariff that they had.
    """
    [new] = tariffs_given(ctx, source)
    return keep_tariff(ctx, new)


def keep_tariff(ctx: Context, new: Tariff, *, moves_billing_day: bool = False) -> TariffView:
    """Store it from its first date, or on all dates if it has none, as a step to undo."""
    timers = [_next_refresh(ctx)] if any(rates.octopus for rates in new.versions) else []
    start = new.versions[0].effective_from
    step = f"Set {new.name} {f'from {wording.day(start)}' if start else 'on all dates'}"
    day = ctx.home.billing_day if moves_billing_day else None
    stored = update_tariff(ctx, lambda old: _changed(old, new), timers, step=step, billing_day=day)
    view = _explained(ctx, stored or new, max(ctx.today, start or ctx.today))
    view.notes = [*unpaid_exports(ctx, new), *view.notes]
    return view


def has_exports(ctx: Context) -> bool:
    exported = load_readings(ctx).exported if list_imports(ctx) else None
    return exported is not None and bool(exported.kwh.any())


def unpaid_exports(ctx: Context, tariff: Tariff) -> list[str]:
    if tariff.versions[-1].metering != "none" or not has_exports(ctx):
        return []
    return [
        "Your readings show exports, and this tariff credits none. If your utility does, edit the "
        "tariff to say how."
    ]


@skill("write", "PATCH /v1/homes/{home}/tariff")
def edit_tariff(ctx: Context, edit: Edit) -> TariffView:
    """Change some fields of today's rates, and keep the rest, with any price series.

    With `effective_from` it is a switch, and earlier days stay. Without, it corrects them too.
    """
    from homewatt.analysis.tariff_files import check_scale

    tariff = load_tariff(ctx)
    old = tariff.on(ctx.today)
    new = edited(old, edit.fields, ctx.today)
    check_scale(new, ctx.home, TariffOptions(price_unit=edit.price_unit))
    if new == old:
        raise Invalid("Nothing was changed. Change a price or a charge first.")
    if start := edit.effective_from:
        switched = new.model_copy(update={"effective_from": start})
        return keep_tariff(ctx, Tariff(versions=(switched,)))
    stored = update_tariff(
        ctx, lambda present: present and corrected(present, old, new), step=f"Corrected {old.name}"
    )
    return _explained(ctx, stored or tariff, ctx.today)


@skill("read", "GET /v1/homes/{home}/tariff", model=True, mcp=True)
def get_tariff(ctx: Context, when: TariffDay) -> TariffView:
    """The home's tariff explained: prices, peak hours, tiers, fixed charges and export credit."""
    return _explained(ctx, load_tariff(ctx), when.on or ctx.today)


@skill("write", "DELETE /v1/homes/{home}/tariff", human_only=True)
def remove_tariff(ctx: Context, _: Nothing) -> Result:
    """Remove the tariff, with its earlier versions. The readings stay, and it can be undone."""
    delete_tariff(ctx)
    return Result(summary="This home now has no tariff.")


@skill("read", "GET /v1/homes/{home}/tariff/history")
def list_tariff_changes(ctx: Context, _: Nothing) -> TariffChanges:
    """The latest changes to the tariff, each of which can be undone."""
    steps = reversed(tariff_steps(ctx))
    return TariffChanges(changes=[TariffChange(id=s.id, at=s.at, what=s.what) for s in steps])


@skill("write", "POST /v1/homes/{home}/tariff/undo")
def undo_tariff_change(ctx: Context, undo: Undo) -> Undone:
    """Put the tariff back as it was before a change. Any later changes are undone with it."""
    steps = undo_step(ctx, undo.change)
    tariff = find_tariff(ctx)
    if tariff and any(rates.octopus for rates in tariff.versions):
        ctx.commit(_next_refresh(ctx))
    now = f"Your tariff is {tariff.on(ctx.today).name}." if tariff else "This home has no tariff."
    day = next((step.billing_day for step in steps if step.billing_day), None)
    return Undone(
        summary=f"Undone: {steps[0].what}. {now}",
        billing_day=None if day == ctx.home.billing_day else day,
    )


@skill("write", "POST /v1/homes/{home}/tariff/prices")
def add_prices(ctx: Context, upload: PriceFile) -> TariffView:
    """Add a price series to the present tariff, whose other charges and earlier prices stay."""
    from homewatt.analysis import tariff_files as reading

    options = TariffOptions(**upload.model_dump(exclude={"file"}))
    read = reading.with_options(
        reading.read_tariff(upload.file, options, ctx.home), options, ctx.home
    )
    if not (series := read.versions[0].series):
        raise bad_tariff("The file has no dated prices. Set it as the tariff instead.")
    present = load_tariff(ctx)
    stored = update_tariff(
        ctx,
        lambda old: old and _with_prices(old, old.on(ctx.today), series),
        step=f"Added the prices in {upload.file.name}",
    )
    return explain(stored or present, ctx.home, ctx.today)


@skill("read", "GET /v1/tariff-examples")
def list_tariff_examples(ctx: Context, _: Nothing) -> Examples:
    """The tariffs that ship with Homewatt, each with its date and source."""
    fields = {"name", "utility", "as_of", "source"}
    return Examples(
        examples=[
            Example(example=key, tariff=document_of(t), **t.versions[-1].model_dump(include=fields))
            for key, t in catalogue.examples().items()
        ]
    )


@listener
def refresh_prices(ctx: Context, _: PriceFeedCameDue) -> None:
    tariff = find_tariff(ctx)
    if tariff is None or not (tariff.on(ctx.today).octopus or tariff.versions[-1].octopus):
        return
    ctx.commit(_next_refresh(ctx))
    rates = tariff.on(ctx.today) if tariff.on(ctx.today).octopus else tariff.versions[-1]
    if series := _news(ctx, rates):
        update_tariff(ctx, lambda old: old and _with_prices(old, rates, series))


@HomeExport
def export_tariff(ctx: Context) -> dict[str, bytes]:
    tariff = find_tariff(ctx)
    return {"tariff.json": json.dumps(document_of(tariff), indent=1).encode()} if tariff else {}


def _explained(ctx: Context, tariff: Tariff, day: date) -> TariffView:
    """Saying so first, if those rates are not yet in force or no longer are."""
    view, rates, present = explain(tariff, ctx.home, day), tariff.on(day), tariff.on(ctx.today)
    opening = f"Your tariff is {rates.name}."
    if (start := rates.effective_from) and start > ctx.today:
        until = "there is none" if present is rates else f"it is {present.name}"
        later = f"From {wording.day(start)} your tariff will be {rates.name}; today {until}."
        view.summary = view.summary.replace(opening, later, 1)
    elif rates is not present:
        earlier = f"On {wording.day(day)} your tariff was {rates.name}."
        view.summary = view.summary.replace(opening, earlier, 1)
    return view


def _changed(old: Tariff | None, new: Tariff) -> Tariff:
    try:
        return old.changed_to(new) if old else new
    except ValueError:
        raise Invalid("The tariff has too many changes. Set it without `effective_from`.") from None


def _fetched(ctx: Context, tariff: Tariff) -> Tariff:
    """With the prices of its feeds. Versions on one feed share one fetch."""
    fetched: dict[object, PriceSeries | None] = {}
    for rates in tariff.versions:
        if rates.octopus and not rates.series:
            if rates.octopus not in fetched and len(fetched) < MOST_FEEDS:
                fetched[rates.octopus] = _news(ctx, rates)
            if not (series := fetched.get(rates.octopus)):
                raise bad_tariff(
                    f"No recent prices were found for {rates.octopus.product}. Check the product, "
                    f"and name at most {MOST_FEEDS}."
                )
            tariff = _with_prices(tariff, rates, series)
    return tariff


def _news(ctx: Context, rates: Rates) -> PriceSeries | None:
    """From a little before the newest price held, in case it was corrected."""
    start = ctx.now - FEED_HISTORY
    if rates.series:
        held_until = datetime.fromtimestamp(rates.series.end_s[-1], UTC)
        start = max(start, min(held_until, ctx.now) - FEED_AHEAD)
    return fetch_series(rates.octopus, start, ctx.now + FEED_AHEAD) if rates.octopus else None


def _with_prices(tariff: Tariff, like: Rates, series: PriceSeries) -> Tariff:
    def extended(rates: Rates) -> dict[str, Any]:
        same = (rates.effective_from, rates.octopus) == (like.effective_from, like.octopus)
        return {**dict(rates), "series": merged(rates.series, series) if same else rates.series}

    return checked([extended(rates) for rates in tariff.versions])


def _next_refresh(ctx: Context) -> Later:
    """On the hour, so that timers set twice are one."""
    hour = ctx.now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    return Later(hour + timedelta(hours=1), PriceFeedCameDue())
