"""Queueing notices, and sending those that are due as one message to each destination."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from homewatt.control.autopilot.memory import find_memory
from homewatt.control.devices.hub import client_of
from homewatt.control.notices import channels, rationing
from homewatt.control.notices.channels import Message
from homewatt.control.notices.model import (
    POSTBAG,
    SERVICES,
    SETTINGS,
    Notice,
    Postbag,
    Services,
    Settings,
)
from homewatt.control.proposals.mandate import PROPOSED_KEY, Mandate
from homewatt.control.proposals.model import PREFIX, Proposal
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal
from homewatt.shared.home import DEFAULT_HOME
from homewatt.shared.messages import Event
from homewatt.shared.records import Later, Put, until_committed, version_of

RETRY_AFTER = (timedelta(minutes=2), timedelta(minutes=10), timedelta(hours=1), timedelta(hours=4))
MOST_IN_A_MESSAGE = 4  # a phone's notification holds 4 KB
_PASSED, _SEE_AGAIN_AFTER = "The risk has passed.", timedelta(minutes=15)


class NoticesCameDue(Event):
    LANE = "notices"


@dataclass(frozen=True)
class Destination:
    id: str
    name: str
    send: Callable[[Message], None]


def settings_of(ctx: Context) -> Settings:
    return ctx.records.get(Settings, SETTINGS) or Settings()


def destinations(ctx: Context) -> list[Destination]:
    def to_phone(phone: str, message: Message) -> None:
        channels.send_to_phone(client_of(ctx), phone, message)

    phones, kept = settings_of(ctx).phones, ctx.records.get(Services, SERVICES) or Services()
    return [
        *(Destination(p, channels.phone_name(p), partial(to_phone, p)) for p in phones),
        *(
            Destination(s.id, s.name, partial(channels.send_to_service, s.url))
            for s in kept.services
        ),
    ]


def link(ctx: Context, view: str) -> str | None:
    page = settings_of(ctx).page_url
    return page and f"{page}/#/{ctx.home.name}/{view}"


def queue(ctx: Context, notice: Notice) -> None:
    if notice.topic not in settings_of(ctx).topics or not destinations(ctx):
        return

    def attempt() -> None:
        found = ctx.records.find(Postbag, POSTBAG)
        postbag = found.value if found else Postbag()
        if rationing.add(postbag, notice):
            is_due = notice.not_before <= ctx.now
            timer = NoticesCameDue() if is_due else Later(notice.not_before, NoticesCameDue())
            ctx.commit(Put(POSTBAG, postbag, version_of(found)), timer)

    until_committed(attempt)


def send_due(ctx: Context) -> None:
    """A crash while sending can repeat a message, but cannot lose one."""
    if not (due := until_committed(lambda: _claim(ctx))):
        return
    owed = [(to, [n for n in due if to.id not in n.reached]) for to in destinations(ctx)]
    problems = deliver([(to, _message(ctx, notices)) for to, notices in owed if notices])
    until_committed(lambda: _record(ctx, due, problems))


def deliver(messages: list[tuple[Destination, Message]]) -> dict[Destination, str | None]:
    """What went wrong for each. One that hangs does not hold up the others."""

    def problem(destination: Destination, message: Message) -> str | None:
        try:
            destination.send(message)
        except Refusal as refusal:
            return refusal.detail
        return None

    with ThreadPoolExecutor(max(1, len(messages))) as threads:
        sending = {to: threads.submit(problem, to, message) for to, message in messages}
    return {to: outcome.result() for to, outcome in sending.items()}


def _claim(ctx: Context) -> list[Notice]:
    """Those to send now. Each is first set to be tried again, which keeps rivals off it."""
    if (found := ctx.records.find(Postbag, POSTBAG)) is None:
        return []
    postbag, settings, due = found.value, settings_of(ctx), []
    waiting = [notice for notice in postbag.notices if notice.status == "waiting"]
    for notice in waiting:
        if notice.not_before > ctx.now + _early_by(notice):
            continue
        if _is_decided(ctx, notice) and not notice.reached:
            notice.status = "dropped"
            postbag.notices.remove(notice)
        elif why := _why_moot(ctx, notice, settings):
            notice.status, notice.why = "sent" if notice.reached else "dropped", why
        elif _has_passed(ctx, notice):  # it is announced only once, and may come back
            notice.not_before, notice.why = ctx.now + _SEE_AGAIN_AFTER, _PASSED
        elif held := rationing.hold(notice, settings, postbag, ctx.now, ctx.home.zone):
            notice.not_before, notice.why = held[0], f"Held back by {held[1]}."
        else:
            notice.not_before = ctx.now + RETRY_AFTER[min(notice.tries, len(RETRY_AFTER) - 1)]
            notice.tries, notice.why = notice.tries + 1, ""
            due.append(notice)
    if any(notice.tries == 1 for notice in due):
        postbag.sent_at = [*postbag.sent_at, ctx.now][-rationing.MOST_KEPT :]
    if times := [notice.not_before for notice in waiting if notice.status == "waiting"]:
        ctx.commit(Put(POSTBAG, postbag, found.version), Later(min(times), NoticesCameDue()))
    elif waiting:
        ctx.commit(Put(POSTBAG, postbag, found.version))
    return due


def _early_by(notice: Notice) -> timedelta:
    """One that waits only for company goes with the first of that company."""
    is_gathering = not notice.tries and not notice.why and notice.topic != "approvals"
    return notice.not_before - notice.raised_at if is_gathering else timedelta()


def _why_moot(ctx: Context, notice: Notice, settings: Settings) -> str:
    if notice.topic not in settings.topics or not destinations(ctx):
        return "It was turned off first."
    if ctx.now >= notice.useful_until and notice.why == _PASSED:
        return _PASSED
    if ctx.now >= notice.useful_until:
        return f"{notice.why} Then it was too late.".strip()
    return f"{notice.why} Then it was decided.".strip() if _is_decided(ctx, notice) else ""


def _has_passed(ctx: Context, notice: Notice) -> bool:
    if (told := notice.risk) is None:
        return False
    risks = find_memory(ctx).value.risks
    return all((x.device, x.by, x.cause) != (told.device, told.by, told.cause) for x in risks)


def _is_decided(ctx: Context, notice: Notice) -> bool:
    if notice.mandate_id:
        proposed = ctx.records.get(Mandate, PROPOSED_KEY)
        return proposed is None or proposed.id != notice.mandate_id
    proposal = ctx.records.get(Proposal, f"{PREFIX}{notice.proposal_id}")
    return proposal is not None and proposal.status not in ("pending", "expired")


def _message(ctx: Context, notices: list[Notice]) -> Message:
    notices = sorted(notices, key=lambda notice: notice.useful_until)
    first, told, rest = notices[0], notices[:MOST_IN_A_MESSAGE], notices[MOST_IN_A_MESSAGE:]
    home = ctx.home.title or ctx.home.name
    sender = "Homewatt" if home == DEFAULT_HOME else f"Homewatt ({home})"
    if len(notices) == 1:
        label = "Review" if first.topic == "approvals" else "Open"
        links = [(label, url)] if (url := link(ctx, first.view)) else []
        lasts_s = int((first.useful_until - ctx.now).total_seconds())
        return Message(f"{sender}: {first.title}", first.text, first.key, links, lasts_s)
    lines = [f"{notice.title}. {notice.text}" for notice in told]
    links = [(notice.title, url) for notice in told if (url := link(ctx, notice.view))]
    if rest:
        lines.append(f"And {len(rest)} more, which are under Settings, Notices.")
    title = f"{sender}: {wording.count(len(notices), 'notice')}"
    return Message(title, "\n\n".join(lines), first.key, links)


def _record(ctx: Context, due: list[Notice], problems: dict[Destination, str | None]) -> None:
    if (found := ctx.records.find(Postbag, POSTBAG)) is None:
        return
    keys = {notice.key for notice in due}
    for notice in found.value.notices:
        if notice.key in keys and notice.status == "waiting":
            owed = {to: problem for to, problem in problems.items() if to.id not in notice.reached}
            notice.reached += [to.id for to, problem in owed.items() if not problem]
            notice.why = " ".join(f"{to.name}: {why}" for to, why in owed.items() if why)[:600]
            if not notice.why or notice.tries > len(RETRY_AFTER):
                notice.status = "sent" if notice.reached else "failed"
    ctx.commit(Put(POSTBAG, found.value, found.version))
