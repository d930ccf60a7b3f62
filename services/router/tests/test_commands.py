"""Whether a message may propose, whatever the classifier takes it for."""

from datetime import UTC, datetime

import pytest

from homewatt.router.understanding import commands
from homewatt.router.understanding.intents import COMMANDS, examples
from homewatt.router.understanding.said import Said
from homewatt.shared.context import Context
from homewatt.shared.contracts.control import DeviceNames, GetDeviceNames
from homewatt.shared.skills import skill
from services.router.tests.test_understanding import MAY_NOT_PROPOSE, MAY_PROPOSE


@pytest.fixture
def ctx(start):
    @skill("read")
    def names(ctx: Context, _: GetDeviceNames) -> DeviceNames:
        """Stands in for control."""
        return DeviceNames()

    now = datetime(2025, 3, 12, 15, tzinfo=UTC)
    harness = start("router", stand_ins={"control": [names]}, now=now)
    harness.home()
    return harness.context("router")


def test_an_order_or_a_need_may_propose(ctx):
    readings = [commands.READER.read(Said(ctx, message, "plan")) for message in MAY_PROPOSE]
    held = [reading.message for reading in readings if not reading.may_propose]
    # Only the classifier can tell that these are a trip and a grid event.
    assert held == ["we won't be home for two weeks", "There's a grid event at 4. Can you help?"]


@pytest.mark.parametrize("intent", sorted(COMMANDS))
def test_a_question_what_if_negation_or_report_may_not(ctx, intent):
    readings = [commands.READER.read(Said(ctx, message, intent)) for message in MAY_NOT_PROPOSE]
    assert [
        reading.message for reading in readings if reading.may_propose and not reading.doubt
    ] == []


def test_no_example_of_another_service_is_taken_for_a_command(ctx):
    others = [e.text for e in examples() if e.label not in {*COMMANDS, "device_status"}]
    assert [text for text in others if commands.is_command(ctx, text)] == []


def test_nearly_every_example_of_control_is_wholly_read(ctx):
    own = [e for e in examples() if e.label in {*COMMANDS, "device_status", "device_list"}]
    readings = [commands.READER.read(Said(ctx, e.text, e.label)) for e in own]
    unread = [(r.message, r.doubt.unread) for r in readings if r.doubt and r.doubt.unread]
    assert len(unread) < 0.08 * len(own), unread


@pytest.mark.parametrize(
    ("what_if", "device", "hour", "values"),
    [
        ("what if I ran the dishwasher at 11pm", "dishwasher", 23, []),
        ("how much would I save running the dryer at 1am?", "dryer", 1, []),
        ("What if I set the AC to 78?", "ac", None, [78]),
        ("would it be cheaper to charge the car at midnight?", "car", 0, []),
    ],
)
def test_a_what_if_stands_for_an_order(ctx, what_if, device, hour, values):
    reading = commands.order_from(Said(ctx, what_if, "what_if"))
    [order] = reading.request.orders
    assert (reading.may_propose, reading.doubt, reading.route) == (True, None, "control")
    assert (order.device, [amount.value for amount in order.amounts]) == (device, values)
    assert (order.timing.start and order.timing.start.clock.hour) == hour
