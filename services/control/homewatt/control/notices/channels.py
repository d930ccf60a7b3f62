"""Delivering one message: to Home Assistant's phone app, or through Apprise."""

import logging
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from homewatt.shared.domain import wording
from homewatt.shared.domain.home_assistant import HomeAssistant, is_link_local
from homewatt.shared.errors import Invalid, Unavailable

if TYPE_CHECKING:
    from apprise import NotifyBase

PHONE_PREFIX = "mobile_app_"
TIMEOUT_S = 10
# Not all of Apprise's services: some write to this machine's desktop, logs or USB devices.
# Those that can be self-hosted have a host to check. The others keep a key in its place.
_SELF_HOSTED = {
    "Apprise API", "Bark", "E-Mail", "Form", "Gotify", "JSON", "Matrix", "Mattermost",
    "Nextcloud", "Nextcloud Talk", "ntfy", "Rocket.Chat", "Signal API", "Synology Chat",
}  # fmt: skip
_HOSTED = {
    "CallMeBot", "Discord", "Google Chat", "IFTTT", "Join", "Prowl", "Pushbullet", "Pushover",
    "Pushsafer", "Simplepush", "Slack", "Telegram", "Twilio",
}  # fmt: skip
_HOSTED_MODES = ("cloud", "t2bot")  # ntfy's and Matrix's
# These read one of this machine's files, or lead on to an address that was not checked.
_UNSAFE_OPTION = re.compile(
    r"[?&;][^\w?&;]*(template|pgp\w*|wkd|redirect|discovery)\s*=", re.IGNORECASE
)
_ADD_ON_PANEL = re.compile(r"https?://[^/]+(/app/[a-z0-9]+_homewatt/.*)")


@dataclass(frozen=True)
class Message:
    title: str
    text: str
    tag: str
    links: list[tuple[str, str]] = field(default_factory=list)
    """A label and an address for each."""
    lasts_s: int | None = None


def phones_of(hub: HomeAssistant) -> list[str]:
    return [name for name in hub.services("notify") if name.startswith(PHONE_PREFIX)]


def phone_name(phone: str) -> str:
    return phone.removeprefix(PHONE_PREFIX).replace("_", " ").title().replace("Iphone", "iPhone")


def send_to_phone(hub: HomeAssistant, phone: str, message: Message) -> None:
    """A button only opens the page. Approving there needs the person's own sign-in."""
    data: dict[str, object] = {"tag": f"homewatt-{message.tag}", "group": "homewatt"}
    if message.links:
        links = [(label, _within_the_app(url)) for label, url in message.links]
        first = links[0][1]
        buttons = [{"action": "URI", "title": label, "uri": url} for label, url in links]
        data |= {"url": first, "clickAction": first, "actions": buttons[:3]}  # iOS; Android; both
    if message.lasts_s:
        data["timeout"] = message.lasts_s
    try:
        hub.notify(phone, title=message.title, message=message.text, data=data)
    except Invalid:
        if phone not in phones_of(hub):
            raise Invalid("Home Assistant no longer has this phone. Choose it again.") from None
        raise


def _within_the_app(url: str) -> str:
    """The phone app opens a bare path itself, signed in, and hands a whole address to a browser."""
    in_panel = _ADD_ON_PANEL.fullmatch(url)
    return in_panel[1] if in_panel else url


def checked_service(url: str) -> "NotifyBase":
    """No refusal repeats any of the address."""
    import apprise

    logging.getLogger("apprise").propagate = False  # it quotes an address that it cannot read
    if found := _UNSAFE_OPTION.search(unquote_plus(url)):
        raise Invalid(f"The option “{found[1].lower()}” is not allowed. Take it off the address.")
    service = apprise.Apprise.instantiate(url, apprise.AppriseAsset(http_redirects=False))
    if service is None:
        raise Invalid(
            "That is not a whole Apprise address. It looks like ntfys://ntfy.sh/your-topic or "
            "tgram://bot-token/chat-id; Apprise's own pages give the form for each service."
        )
    name = str(service.service_name)
    if name not in _SELF_HOSTED | _HOSTED:
        offered = wording.listing(sorted(_SELF_HOSTED | _HOSTED, key=str.lower), "or")
        raise Invalid(f"Homewatt does not send to {name}. Use {offered}.")
    if name in _SELF_HOSTED and getattr(service, "mode", None) not in _HOSTED_MODES:
        hosts = {service.host, getattr(service, "smtp_host", None)}
        if any(is_link_local(host.strip("[]")) for host in hosts if host):
            raise Invalid("That is a link-local address. Use the service's own.")
    if name == "Matrix":
        service.discovery = False
    return service


def send_to_service(url: str, message: Message) -> None:
    import apprise

    service = checked_service(url)
    addresses = list(dict.fromkeys(address for _, address in message.links))
    result = apprise.Apprise(service).notify(
        "\n".join([message.text, *addresses]), message.title, body_format="text", timeout=TIMEOUT_S
    )
    if not result:  # its own words can quote the address
        status = re.search(r"error=(\d{3})\b", " ".join(log.message for log in result.logs()))
        cause = f"refused the notice (status {status[1]})" if status else "did not take the notice"
        raise Unavailable(f"It {cause}. Check its address, and that this machine can reach it.")
