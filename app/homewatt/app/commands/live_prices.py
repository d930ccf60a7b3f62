"""`homewatt live-prices ...`"""

from homewatt.app import terminal
from homewatt.app.commands.home_assistant import AccessToken
from homewatt.app.deriving import Commands
from homewatt.app.skill_call import Call, Json

commands = Commands("Set up")
prices = commands.group("live-prices")


@prices.derive("", "analysis.hub_prices.get_live_prices")
def show_prices(call: Call) -> None:
    """Take your prices from Home Assistant's sensors, or show the price now."""
    result = call.answer()
    terminal.show_result(result)
    if not result["choice"]:
        terminal.hint(
            "live-prices sensors" if result["is_connected"] else "live-prices connect URL"
        )


@prices.derive(
    "connect", "analysis.hub_prices.connect_price_sensors", "URL", "http://homeassistant.local:8123"
)
def connect(call: Call, access_token: AccessToken) -> None:
    """Connect Home Assistant for its prices. A home that reads its energy there is connected."""
    _show_sensors(call.answer({"token": access_token.strip()}))


@prices.derive("sensors", "analysis.hub_prices.list_price_sensors")
def list_sensors(call: Call) -> None:
    """List the sensors that give a price."""
    _show_sensors(call.answer())


@prices.derive(
    "follow",
    "analysis.hub_prices.follow_price_sensors",
    "...",
    "--import-sensor sensor.nord_pool_current_price --margin 0.02 --tax-percent 25",
)
def follow(call: Call) -> None:
    """From today, take prices from these sensors."""
    call.show()
    if not call.api.has_server:
        terminal.warn("Prices are kept fresh only while `homewatt serve` is running.")


prices.plain(
    "stop",
    "Stop following the sensors. The prices so far stay.",
    "analysis.hub_prices.stop_live_prices",
)


def _show_sensors(result: Json) -> None:
    """Not as a table, which would fold the ids that are to be copied."""
    terminal.say(result["summary"])
    for each in result["sensors"]:
        reach = "" if each["looks_ahead"] else ", the present price only"
        terminal.say(f"  {each['entity_id']}  {each['name']} ({each['unit']}{reach})")
    if result["sensors"]:
        terminal.say("Use one with `homewatt live-prices follow --import-sensor ID`.")
