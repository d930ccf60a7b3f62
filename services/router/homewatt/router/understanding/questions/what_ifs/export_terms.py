"""Reading a change in what exports earn, with nothing bought."""

from homewatt.router.understanding.questions.what_ifs.slots import Slots, Unclear
from homewatt.router.understanding.questions.what_ifs.tagging import Tagged

WHAT_PRICE = "What would each exported kWh earn then?", ["5 cents"], "export_price"
_ON_NET_BILLING = r"(?:under|on|to|with) (?:nem ?3(?:\.0)?|net billing)"
_OF_BUYING = "flat|electric(?:ity)?|(?<!would )(?:i|we) pay"


def is_of_export_terms(message: Tagged) -> bool:
    """ "What if exports earn 8 cents?" and "what would I pay under NEM 3?" are other tariffs."""
    if message.cue("was"):
        return False
    is_asked = message.has("how|what") and bool(message.all("AMOUNT"))
    if is_asked and message.all("EXPORT") and message.cue("of_prices"):
        return True  # and is never a change in the price of what is bought
    if not message.has(r"if|would|suppos\w+|what happens"):
        return False
    if message.cue("loses_net_metering") or message.has(_ON_NET_BILLING):
        return not message.has("(?:does|do|would) [\\w ]+ work")
    is_changed = message.all("AMOUNT", "money") or (
        message.has("if") and message.has("rates?|prices?|tariff") and message.cue("falls")
    )
    return bool(message.all("EXPORT") and is_changed and not message.all("THING"))


def read_export_terms(slots: Slots) -> None:
    """Then a lone price is the exports', as it is in a following "and at 3 cents?"."""
    message = slots.message
    prices = [tag for tag in slots.amounts("money") if tag.number < 1 and tag.per in ("", "kwh")]
    is_going_on = slots.fields.get("tariff", {}).keys() == {"export_price"} and bool(prices)
    if slots.bought or message.has(_OF_BUYING) or not (is_of_export_terms(message) or is_going_on):
        return
    message.take("EXPORT")
    factors = message.all("FACTOR")
    message.read.update(tag for tag in factors if message.words(tag).startswith(("nem", "net")))
    message.read.update(prices)
    new = [tag for tag in prices if not message.after("from|instead of|rather than|not", tag)]
    # The present price is not known here, so "2 cents less" and "by half" give none.
    if not new or message.after("by|drops?|falls?|down|up|cut", new[-1]):
        raise Unclear(*WHAT_PRICE)
    if message.before(new[-1], "less|more|lower|higher"):
        raise Unclear(*WHAT_PRICE)
    slots.put(slots.of("tariff"), new[-1], export_price=new[-1].number)
