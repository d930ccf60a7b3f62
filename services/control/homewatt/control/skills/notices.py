"""Choosing who is told what, and trying it out."""

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.devices.hub import client_of
from homewatt.control.notices import channels, composing, sending
from homewatt.control.notices.model import (
    MOST_DESTINATIONS,
    POSTBAG,
    SERVICES,
    SETTINGS,
    Postbag,
    Service,
    Services,
    Settings,
    Topic,
    Wishes,
)
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import NeedAtRisk
from homewatt.shared.contracts.health import FindingRaised
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, NotFound, Refusal
from homewatt.shared.records import Put, until_committed, version_of
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, listener, skill

ROUTE = "/v1/homes/{home}/notices"
MOST_SHOWN = 20


class NewWishes(Input, Wishes):
    """Those that are left out stay as they are."""


class NewService(Input):
    url: str = Field(max_length=2000, description="An Apprise address. It is never shown again.")
    name: str | None = Field(None, min_length=1, max_length=80)


class WhichService(Input):
    id: str


class Named(BaseModel):
    id: str
    name: str


class Told(BaseModel):
    topic: Topic
    title: str
    text: str
    view: str
    raised_at: AwareDatetime
    status: str = Field(description="`waiting`, `sent`, `failed` or `dropped`.")
    why: str


class Notices(Result, Wishes):
    services: list[Named]
    recent: list[Told] = Field(description="Newest first.")


class Phones(Result):
    phones: list[Named]


class Tried(Named):
    problem: str | None


class Trial(Result):
    destinations: list[Tried]


@skill("read", f"GET {ROUTE}", human_only=True)
def get_notices(ctx: Context, _: Nothing) -> Notices:
    """Where this home's notices go, when they are held back, and what became of the latest."""
    settings, names = sending.settings_of(ctx), [to.name for to in sending.destinations(ctx)]
    kept = ctx.records.get(Services, SERVICES) or Services()
    latest = (ctx.records.get(Postbag, POSTBAG) or Postbag()).notices[-MOST_SHOWN:]
    return Notices(
        **dict(settings),
        summary=f"Notices go to {wording.listing(names)}." if names else "Notices go nowhere yet.",
        services=[Named(id=service.id, name=service.name) for service in kept.services],
        recent=[Told(**dict(notice)) for notice in reversed(latest)],
    )


@skill("write", f"PATCH {ROUTE}", human_only=True)
def set_notices(ctx: Context, wishes: NewWishes) -> Notices:
    """Choose phones, topics, quiet hours, the daily cap, and the address that links lead to."""
    _refuse_made_up_home(ctx)
    wishes.phones[:] = dict.fromkeys(wishes.phones)
    added = set(wishes.phones) - set(sending.settings_of(ctx).phones)
    if added and (unknown := added - set(channels.phones_of(client_of(ctx)))):
        raise Invalid(
            f"Home Assistant has no phone called {channels.phone_name(min(unknown))}. Sign in to "
            "its app on that phone, and allow notifications."
        )

    def attempt() -> None:
        found, postbag = ctx.records.find(Settings, SETTINGS), ctx.records.find(Postbag, POSTBAG)
        given = wishes.model_dump(exclude_unset=True)
        settings = (found.value if found else Settings()).model_copy(update=given)
        changes = [Put(SETTINGS, settings, version_of(found))]
        if postbag:  # what was held back is judged afresh
            for notice in postbag.value.notices:
                notice.not_before = ctx.now if notice.why else notice.not_before
            changes.append(Put(POSTBAG, postbag.value, postbag.version))
        ctx.commit(*changes, sending.NoticesCameDue())

    until_committed(attempt)
    return get_notices(ctx, Nothing())


@skill("read", f"GET {ROUTE}/phones", human_only=True)
def list_phones(ctx: Context, _: Nothing) -> Phones:
    """The phones that have Home Assistant's app. With none, `summary` says why."""
    try:
        found = channels.phones_of(client_of(ctx))
    except Refusal as refusal:
        return Phones(summary=refusal.detail, phones=[])
    phones = [Named(id=phone, name=channels.phone_name(phone)) for phone in found]
    none = "Home Assistant has no phones yet. Sign in to its app, and allow notifications."
    some = f"Home Assistant has {wording.count(len(phones), 'phone')}."
    return Phones(summary=some if phones else none, phones=phones)


@skill("write", f"POST {ROUTE}/services", human_only=True)
def add_notice_service(ctx: Context, new: NewService) -> Notices:
    """Send notices to a service such as ntfy, Telegram or email, by its Apprise address."""
    _refuse_made_up_home(ctx)
    url = new.url.strip()
    kind = str(channels.checked_service(url).service_name)

    def attempt() -> None:
        found = ctx.records.find(Services, SERVICES)
        others = [each for each in (found.value.services if found else []) if each.url != url]
        if len(others) >= MOST_DESTINATIONS:
            raise Conflict(f"A home has at most {MOST_DESTINATIONS} services. Remove one first.")
        service = Service(id=new_id(), name=new.name or kind, url=url)
        ctx.commit(Put(SERVICES, Services(services=[*others, service]), version_of(found)))

    until_committed(attempt)
    return get_notices(ctx, Nothing())


@skill("write", f"DELETE {ROUTE}/services/{{id}}", human_only=True)
def remove_notice_service(ctx: Context, which: WhichService) -> Notices:
    """Stop sending to a service, and forget its address."""

    def attempt() -> None:
        found = ctx.records.find(Services, SERVICES)
        if found is None or all(each.id != which.id for each in found.value.services):
            raise NotFound("Notices go to no such service. It may be removed already.")
        others = [each for each in found.value.services if each.id != which.id]
        ctx.commit(Put(SERVICES, Services(services=others), found.version))

    until_committed(attempt)
    return get_notices(ctx, Nothing())


@skill("write", f"POST {ROUTE}/test", human_only=True)
def send_test_notice(ctx: Context, _: Nothing) -> Trial:
    """Send a test to every phone and service now, whatever the hour."""
    if not (destinations := sending.destinations(ctx)):
        raise Conflict("Notices go nowhere yet. Choose a phone or add a service first.")
    links = [("Open", url)] if (url := sending.link(ctx, "settings/notices")) else []
    message = channels.Message("Homewatt: a test", "Notices will reach you here.", "test", links)
    problems = sending.deliver([(to, message) for to in destinations])
    reached = wording.listing([to.name for to, problem in problems.items() if not problem])
    return Trial(
        summary=f"A test was sent to {reached}." if reached else "The test reached nobody.",
        destinations=[Tried(id=to.id, name=to.name, problem=why) for to, why in problems.items()],
    )


@listener
def send_notices(ctx: Context, _: sending.NoticesCameDue) -> None:
    sending.send_due(ctx)


@listener
def tell_of_risk(ctx: Context, risk: NeedAtRisk) -> None:
    sending.queue(ctx, composing.of_risk(ctx, risk))


@listener
def tell_of_finding(ctx: Context, finding: FindingRaised) -> None:
    sending.queue(ctx, composing.of_finding(ctx, finding))


def _refuse_made_up_home(ctx: Context) -> None:
    if ctx.home.synthetic or ctx.home.clock:
        raise Conflict("A demo or sandbox home sends no notices. Use a home of your own.")
