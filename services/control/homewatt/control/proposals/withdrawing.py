"""Withdrawing one need from the running plan."""

from homewatt.control.proposals import audit, steps, targets
from homewatt.control.proposals.agenda import KEY, read_agenda
from homewatt.control.proposals.approval import find_proposal
from homewatt.control.proposals.model import Proposal
from homewatt.control.proposals.views import is_live
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict
from homewatt.shared.records import Put, until_committed


def withdraw_need(ctx: Context, device_id: str) -> Proposal:
    """Take a device out of the running plan. The rest of the plan goes on."""

    def attempt() -> Proposal:
        agenda, version = read_agenda(ctx)
        found = find_proposal(ctx, agenda.plan_id) if agenda.plan_id else None
        needs = found.value.targets if found and is_live(found.value) else []
        target = next((each for each in needs if each.device == device_id), None)
        if not (found and target and targets.is_open(found.value, target, ctx.now)):
            raise Conflict("No running plan has a need of that device still to meet.")
        plan, target.withdrawn = found.value, True
        plan.scope.without.append(device_id)
        for action in (each for each in plan.actions if each.device == device_id):
            if action.stage == "waiting":
                action.stage = "over"
            elif action.stage == "holding":
                action.until = min(ctx.now, action.until or ctx.now)
        logged = audit.entry(ctx, "need_withdrawn", target.text, plan.id)
        agenda.plan_change = audit.id_of(logged)
        timers = steps.reschedule(agenda, plan)
        ctx.commit(Put(found.key, plan, found.version), Put(KEY, agenda, version), logged, *timers)
        return plan

    return until_committed(attempt)
