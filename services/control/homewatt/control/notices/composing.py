"""What each kind of news says, where it links to, and how long it is worth sending."""

import hashlib
import re
from datetime import datetime, timedelta
from textwrap import shorten

from homewatt.control.notices.model import Notice, Topic
from homewatt.control.proposals import audit
from homewatt.control.proposals.events import AttentionWasNeeded
from homewatt.control.proposals.filing import LIFE
from homewatt.control.proposals.mandate import PROPOSED_KEY, Mandate
from homewatt.control.proposals.model import PREFIX, Proposal
from homewatt.control.proposals.views import APPROVAL_REQUIRED
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import NeedAtRisk
from homewatt.shared.contracts.health import FindingRaised
from homewatt.shared.domain import wording

MOST_CHARACTERS = 500
AUTOPILOT_VIEW = "plans/autopilot"
TIME_TO_APPROVE_AT_THE_SCREEN = timedelta(minutes=5)
TIME_TO_GATHER = timedelta(seconds=30)  # so that one cause with several effects is one message
_AT_RISK = "A need is at risk"
_FAILURES = {
    "action_failed": "A device did not do as it was told",
    "action_missed": "An action was missed",
    "plan_flagged": "A plan needs another look",
    "no_plan": "No plan could be made",
}


def of_attention(ctx: Context, news: AttentionWasNeeded) -> Notice | None:
    view = f"plans/proposals/{news.proposal_id}" if news.proposal_id else "plans"
    if news.type == "approval_pending":
        return _of_approval(ctx, news, view)
    if news.type == "mandate_ending":
        title, until = "Autopilot is about to stop", ctx.now + timedelta(days=3)
        return _notice(ctx, news.id, "approvals", title, news.text, AUTOPILOT_VIEW, until)
    if news.type not in _FAILURES:
        return None
    if by := _threatened_deadline(ctx, news):
        return _notice(ctx, f"{news.text} {by}", "needs", _AT_RISK, news.text, view, by)
    # The same fault at another time or temperature is no news.
    gist = re.sub(r"[\d.,:]+|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b", "", news.text)
    until = ctx.now + timedelta(days=2)
    return _notice(ctx, gist, "failures", _FAILURES[news.type], news.text, view, until)


def of_risk(ctx: Context, risk: NeedAtRisk) -> Notice:
    gist = f"{risk.device} {risk.by.timestamp()} {risk.cause}"
    notice = _notice(ctx, gist, "needs", _AT_RISK, risk.text, AUTOPILOT_VIEW, risk.by)
    notice.risk = risk
    return notice


def of_finding(ctx: Context, finding: FindingRaised) -> Notice:
    until = ctx.now + timedelta(days=7)
    return _notice(ctx, finding.id, "health", finding.title, finding.text, "overview", until)


def _threatened_deadline(ctx: Context, news: AttentionWasNeeded) -> datetime | None:
    """If it is that a plan's car was unplugged, which may not wait for the morning."""
    entry = ctx.records.get(audit.AuditEvent, audit.PREFIX + news.id)
    plan = ctx.records.get(Proposal, f"{PREFIX}{news.proposal_id}")
    if not (plan and entry and entry.type == "need_at_risk"):
        return None
    ends = [each.by for each in plan.targets] or [a.until for a in plan.actions if a.until]
    return min((end for end in ends if end > ctx.now), default=None)


def _of_approval(ctx: Context, news: AttentionWasNeeded, view: str) -> Notice | None:
    """Of a proposal or, if it names none, of autopilot's mandate."""
    mandate = None
    if proposal := ctx.records.get(Proposal, f"{PREFIX}{news.proposal_id}"):
        key, until = proposal.id, proposal.expires_at
    elif mandate := ctx.records.get(Mandate, PROPOSED_KEY):
        key, until, view = mandate.id, mandate.proposed_at + LIFE, AUTOPILOT_VIEW
    else:
        return None
    text, local = news.text.removeprefix(f"{APPROVAL_REQUIRED}. "), ctx.home.local(until)
    text = text.replace("\n- ", " ")  # a notice is one line, so it has no list
    notice = _notice(ctx, key, "approvals", "Your approval is needed", text, view, until)
    notice.text += f" It expires at {local:%H:%M} on {wording.day(local.date())}."
    notice.proposal_id, notice.mandate_id = news.proposal_id, mandate.id if mandate else None
    entry = ctx.records.get(audit.AuditEvent, audit.PREFIX + news.id)
    is_by_person = entry is not None and entry.role == "human"
    notice.not_before = ctx.now + TIME_TO_APPROVE_AT_THE_SCREEN if is_by_person else ctx.now
    return notice


def _notice(
    ctx: Context, gist: str, topic: Topic, title: str, text: str, view: str, until: datetime
) -> Notice:
    return Notice(
        key=hashlib.sha256(f"{topic} {gist}".encode()).hexdigest()[:16],
        topic=topic,
        title=shorten(title, 100, placeholder="…"),
        text=shorten(text, MOST_CHARACTERS, placeholder="…"),
        view=view,
        raised_at=ctx.now,
        not_before=ctx.now + TIME_TO_GATHER,
        useful_until=until,
    )
