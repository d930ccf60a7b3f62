"""Who is calling, and whether they may: tokens, roles, scopes, Host, Origin and rate."""

import hmac
import ipaddress
import threading
import time
from dataclasses import dataclass, field
from fnmatch import fnmatch
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from homewatt.shared import settings
from homewatt.shared.context import Context
from homewatt.shared.errors import Forbidden, TooFast, Unauthorized
from homewatt.shared.home import DEFAULT_HOME, Caller
from homewatt.shared.hosting.directory import Token, token_hash
from homewatt.shared.http.ingress import Ingress
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.skills import Scope

SESSION_COOKIE = "homewatt_session"
# Another site can make a browser send the cookie, but cannot add a header without our leave.
SESSION_HEADER = "X-Requested-With"
BURST_S = 10

OPERATOR = Caller(role="human", actor="command line")
TOKENLESS = Caller(role="agent", actor="tokenless local client", home=DEFAULT_HOME)
ANONYMOUS = Caller(role="agent", actor="anonymous", home="")


class RateLimit:
    """A token bucket for each credential, in this process."""

    def __init__(self, per_second: int) -> None:
        self.per_second = per_second
        self._full_at_s: dict[str, float] = {}
        self._lock = threading.Lock()

    def spend(self, credential: str) -> None:
        with self._lock:
            now_s = time.monotonic()
            if len(self._full_at_s) > 10_000:
                self._full_at_s = {k: at_s for k, at_s in self._full_at_s.items() if at_s > now_s}
            full_at_s = max(now_s, self._full_at_s.get(credential, 0)) + 1 / self.per_second
            if full_at_s > now_s + BURST_S:
                raise TooFast(f"That is over {self.per_second} requests a second. Slow down.")
            self._full_at_s[credential] = full_at_s


@dataclass(frozen=True)
class Policy:
    max_upload_bytes: int
    rate_limit: RateLimit
    allowed_hosts: list[str] = field(default_factory=list)
    """Names besides loopback by which the server is reached; `*` matches any run of letters."""
    operator_secret: str | None = None
    """A token that is never stored, for commands run by the data folder's owner."""
    open_to_loopback: bool = False
    allowed_origins: list[str] = field(default_factory=list)
    """Other sites whose pages may call. They bring a token: the browser's session is not theirs."""
    bound_addresses: list[str] = field(default_factory=list)
    """The server answers to these too, but a page on another port of one is another site."""
    ingress: Ingress | None = None
    """Only in Home Assistant's add-on."""

    @classmethod
    def configured(
        cls, operator_secret: str | None = None, open_to_loopback: bool = False
    ) -> "Policy":
        chosen = settings.load(settings.HostSettings)
        return cls(
            chosen.max_upload_mb * 1_000_000,
            RateLimit(chosen.requests_per_second),
            [name.lower() for name in chosen.allowed_hosts],
            operator_secret,
            open_to_loopback,
            chosen.allowed_origins,
        )

    def ingress_of(self, connection: HTTPConnection) -> Ingress | None:
        return self.ingress if self.ingress and self.ingress.prefix(connection) else None

    def check_site(self, connection: HTTPConnection) -> None:
        """Refuse a name that was rebound to this machine, and a request from another site."""
        if ingress := self.ingress_of(connection):
            ingress.check_site(connection)
            return
        host = connection.headers.get("host", "").lower()
        name = _host_name(f"//{host}")
        names = [*self.allowed_hosts, *self.bound_addresses]
        if not (_is_loopback(name) or any(fnmatch(name, known) for known in names)):
            raise Forbidden(
                f"This server does not answer to {name[:80]!r}. Add it to HOMEWATT_ALLOWED_HOSTS."
            )
        if (origin := self.other_site(connection)) and origin not in self.allowed_origins:
            raise Forbidden(
                "Requests from other sites are refused. Use Homewatt's own page, or add "
                f"{origin[:80]!r} to HOMEWATT_ALLOWED_ORIGINS."
            )

    def other_site(self, connection: HTTPConnection) -> str | None:
        """The origin of the page that made the request, unless that is Homewatt's own."""
        origin = connection.headers.get("origin", "").lower()
        if not origin or origin.partition("://")[2] == connection.headers.get("host", "").lower():
            return None
        # Behind a proxy, the page's own name is among the hosts and the Host header is another.
        is_own = _host_name(origin) in self.allowed_hosts and origin not in self.allowed_origins
        return None if is_own else origin


@dataclass(frozen=True)
class Gate:
    runtime: Runtime
    policy: Policy

    def admit(self, connection: HTTPConnection, scope: Scope, home: str | None = None) -> Context:
        """The caller's context. With scope `home` and none named: the token's, or the default."""
        caller = ANONYMOUS if scope == "public" else self.caller(connection)
        if home is not None and not caller.reaches(home):
            raise Forbidden("This token is for another home. Use one that covers this home.")
        if scope != "home":
            return self.runtime.context(None, caller)
        name = home or caller.home or DEFAULT_HOME
        return self.runtime.context(self.runtime.ports.directory.home(name), caller)

    def caller(self, connection: HTTPConnection) -> Caller:
        if ingress := self.policy.ingress_of(connection):
            _require_header_on_changes(connection)
            person = ingress.caller(connection)
            self.policy.rate_limit.spend(person.actor)
            return person
        scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._holder(secret.strip())
        cookie = connection.cookies.get(SESSION_COOKIE)
        if cookie and not self.policy.other_site(connection):
            _require_header_on_changes(connection)
            return self._holder(cookie)
        if self.policy.open_to_loopback and _is_local(connection):
            self.policy.rate_limit.spend("tokenless")
            return TOKENLESS
        raise Unauthorized(
            "This needs a token. Make one with `homewatt token create --role human` and send it "
            "as `Authorization: Bearer TOKEN`."
        )

    def _holder(self, secret: str) -> Caller:
        digest, operator_secret = token_hash(secret), self.policy.operator_secret
        if operator_secret and hmac.compare_digest(digest, token_hash(operator_secret)):
            return OPERATOR
        token = self.runtime.ports.directory.tokens.get(Token, digest)
        if token is None or token.kind == "link" or not token.is_live(self.runtime.now()):
            raise Unauthorized(
                "That token is unknown, revoked or expired. Make a new one with "
                "`homewatt token create --role human`."
            )
        self.policy.rate_limit.spend(digest)
        return token.caller()


def _require_header_on_changes(connection: HTTPConnection) -> None:
    changes = connection.scope.get("method", "GET") not in ("GET", "HEAD")
    if changes and SESSION_HEADER not in connection.headers:
        raise Forbidden(f"A signed-in page must send {SESSION_HEADER}. Reload the page.")


def _is_local(connection: HTTPConnection) -> bool:
    """A proxy on this machine connects from loopback too, but says whom it speaks for."""
    proxied = "x-forwarded-for" in connection.headers or "forwarded" in connection.headers
    return not proxied and connection.client is not None and _is_loopback(connection.client.host)


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
