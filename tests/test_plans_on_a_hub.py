"""Plans for devices on the stand-in hub."""

import pytest

from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices, Prices
from homewatt.shared.errors import Conflict
from homewatt.shared.skills import skill
from tests.home_assistant_devices import Ecobee, Nest
from tests.hub_home import HubHome


@skill("read")
def no_prices(ctx: Context, _: GetPrices) -> Prices:
    """Stands in for analysis."""
    raise Conflict("There is no tariff.", code="NO_TARIFF")


@pytest.mark.parametrize(
    ("name", "arguments", "held"),
    [
        ("propose_vacation_plan", {"until": "09:00"}, (62.6, 85)),  # in half degrees C
        ("propose_event_plan", {"hours": 3}, (68 - 3.6, 76 + 3.6)),
    ],
)
def test_a_setback_widens_both_ends_of_a_range(tmp_path, monkeypatch, name, arguments, held):
    nest = Nest(mode="heat_cool")
    home = HubHome(tmp_path, monkeypatch, [nest, Ecobee(mode="off")], [no_prices])
    proposal = home.call(name, **arguments)
    assert "Ecobee is left alone" in " ".join(proposal.notes)
    home.call("approve_energy_plan", proposal_id=proposal.id)
    assert (nest.setpoints["low"], nest.setpoints["high"]) == pytest.approx(held, abs=0.9)
    home.wait(minutes=185)
    assert (nest.setpoints["low"], nest.setpoints["high"]) == (68, 76)
    home.host.close()
