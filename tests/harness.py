"""A real host on a temporary folder, with only the services that a test names."""

from datetime import UTC, datetime, timedelta

from homewatt.app.host import Host
from homewatt.app.in_process import in_process_client
from homewatt.shared.clock import new_id
from homewatt.shared.contracts.homes import HomeCreated
from homewatt.shared.home import Caller, Home
from homewatt.shared.hosting.directory import Token, token_hash
from homewatt.shared.http.client import Api
from homewatt.shared.messages import SERVICES
from homewatt.shared.records import Put
from homewatt.shared.runtime.service import Service, discover


class Harness:
    """A service that is not named is empty, but for the skills and listeners in `stand_ins`.

    Events are heard on `settle` and timers fire on `advance`: nothing runs behind a test's back.
    """

    def __init__(self, folder, services, stand_ins=None, now=None, **host_options):
        self.folder, self.services = folder, services or SERVICES
        self.stand_ins, self.host_options = stand_ins or {}, host_options
        self.now = now  # None follows the real clock
        self.host = None
        self.restart()

    def restart(self):
        """Forget all that was in memory."""
        if self.host:
            self.host.close()
        self.host = Host(self.folder, clock=self.clock, define=self._define, **self.host_options)
        self.app = self.host.app()
        self.client = in_process_client(self.app)
        self.api = Api(self.client, self.host.operator_secret)

    def _define(self, name):
        if name in self.services and name not in self.stand_ins:
            return discover(name)
        return Service(name, self.stand_ins.get(name, []))

    def clock(self):
        return self.now or datetime.now(UTC)

    def advance(self, to=None, **delta):
        """Move the clock `to` an instant or by a timedelta's keywords, and fire what is due."""
        self.now = to or self.clock() + timedelta(**delta)
        for _ in range(3):  # a timer may set another that is already due
            self.host.tick()
            self.settle()

    def settle(self):
        self.host.settle()

    def home(self, name="default", timezone="America/Chicago", **settings):
        """Create a home without the router's skills, and return its path."""
        home = Home(id=new_id(), name=name, timezone=timezone, **settings)
        router = self.host.runtime("router")
        write = self.host.directory.homes.write(Put(name, home))
        router.context(home).commit(HomeCreated(), also=[write])
        self.settle()
        return f"/v1/homes/{name}"

    def token(self, role, home=None):
        secret, tokens = new_id(), self.host.directory.tokens
        token = Token(id=new_id(), role=role, home=home, created_at=self.clock())
        tokens.store.commit([tokens.write(Put(token_hash(secret), token))])
        return secret

    def api_as(self, role, home=None):
        return Api(self.client, self.token(role, home))

    def context(self, service, home="default", role="human"):
        """What a skill of that service is handed; use it to call skills, `ask` or `commit`."""
        found = self.host.directory.home(home) if home else None
        return self.host.runtime(service).context(found, Caller(role=role, actor="test"))

    def provide(self, build, resource):
        """Have `ctx.resource(build)` give this."""
        self.host.resources[build] = resource
