"""From the words of a command to the actions that would carry it out."""

from homewatt.control.chat import scheduling
from homewatt.control.chat.hearing import Focus, Heard, Unclear, hear
from homewatt.control.chat.plan_requests import plan
from homewatt.control.chat.requests import ASKED_FOR, Call, clauses_of
from homewatt.control.chat.wishes import SAVE, what_to_do, wishes_for
from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.control.proposals.model import ActionRequest
from homewatt.shared import wording
from homewatt.shared.context import Context

_READY = r"ready|full|(?<!i )(?<!we )(?<!you )charged|done|finished|clean|leav\w+|depart\w*|needs?"


def command(ctx: Context, message: str, devices: list[Device], focus: Focus) -> Call:
    whole = hear(ctx, message, devices)
    clauses = clauses_of(message, devices, focus, whole)
    if not clauses:
        if whole.cheap_hours or whole.has(SAVE):
            return plan(ctx, message, devices, focus)
        able = [device for device in devices if device.capabilities]
        names = [device.name for device in able]
        lead = "I know of no such device here. " * naming.names_something_else(message)
        question = f"{lead}Which do you mean: {wording.listing(names[:20], 'or')}?"
        raise Unclear(question, "device", *names[:4], candidates=[d.id for d in able])
    actions: list[ActionRequest] = []
    reasons, used = [], []
    for device, text in clauses:
        heard = hear(ctx, text, devices)
        for earlier in reversed(focus.amends):
            heard = hear(ctx, earlier, devices).amended_by(heard)
        heard.repeat = heard.repeat or (whole.repeat if heard.times or heard.window else None)
        if _is_deadline(heard, device):
            return plan(ctx, message, devices, focus)
        try:
            if heard.has(f"{SAVE}|schedul\\w+") and not heard.is_timed and not heard.quantities:
                is_load = device.kind in ("pool_pump", "ev_charger") or device.can("start_cycle")
                heard.cheap_hours = bool(is_load) and not heard.has("off|stop|now|slow\\w*|speed")
            wishes = wishes_for(device, heard, ctx.home)
            if not wishes.each:
                if len(clauses) == 1 or (not actions and (device, text) == clauses[-1]):
                    raise what_to_do(device, ctx.home)
                continue
            if heard.unread:
                raise Unclear(
                    f"I did not understand “{heard.unread[0]}”. Can you give it as a time, such "
                    "as 10 pm to 6 am, or a setting?",
                    "time",
                    message=heard.text.replace(heard.unread[0], ""),
                )
            when = scheduling.when_of(ctx, heard, device, wishes.each)
        except Unclear as unclear:
            unclear.focus["devices"] = [device.id]
            raise
        actions += [scheduling.request_for(device, wish, when) for wish in wishes.each]
        reasons += [wishes.reason, when.reason]
        used.append(device)
    reason = " ".join(dict.fromkeys(filter(None, reasons))) or ASKED_FOR
    listed = [action.model_dump(mode="json", exclude_none=True) for action in actions]
    return Call("propose_actions", {"actions": listed, "reason": reason[:500]}, used)


def _is_deadline(heard: Heard, device: Device) -> bool:
    can_wait = device.kind in ("ev_charger", "water_heater") or device.can("start_cycle")
    has_deadline = heard.time("by") or (heard.time("at") and heard.has(_READY))
    needs_amount = heard.quantity("kWh")
    return bool(can_wait and (has_deadline or needs_amount)) and not heard.has("departure")
