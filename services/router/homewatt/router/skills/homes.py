"""Creating, changing, listing, exporting and deleting homes."""

import io
import json
import re
import zipfile
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, StringConstraints

from homewatt.router.announcing import announce
from homewatt.router.regions import usual_currency, usual_temperature_unit
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.control import ReleaseDevices
from homewatt.shared.contracts.homes import HomeChanged, HomeCreated, HomeDeleted
from homewatt.shared.contracts.runtime import ExportHome
from homewatt.shared.domain.control_characters import without_controls
from homewatt.shared.errors import Conflict, Invalid, Unavailable
from homewatt.shared.home import DEMO_HOME, Home, Location, Profile, ZoneName
from homewatt.shared.hosting.directory import Token
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.ports.store import delete_rows
from homewatt.shared.records import NEW, Delete, Found, Put, until_committed
from homewatt.shared.skills import Download, Input, Nothing, skill

DEMO_SETTINGS: dict[str, Any] = {
    "timezone": "America/Chicago",
    "location": Location(latitude=30.27, longitude=-97.74, name="Austin, Texas"),
}
SANDBOX_PREFIX = "eval-sandbox-"
# In this order, because the demo's readings follow its weather, and its devices its readings.
KEEPERS_OF_HOME_STATE: tuple[ServiceName, ...] = ("knowledge", "analysis", "control")


def _home_name(name: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        return name
    raise ValueError(f"{name[:80]!r} cannot name a home. Use up to 64 letters, digits, - and _")


HomeName = Annotated[str, AfterValidator(_home_name)]


class HomeSettings(Input):
    """Whatever is left out stays as it is."""

    home: HomeName
    title: str | None = Field(None, min_length=1, max_length=64, description="Any text.")
    timezone: ZoneName | None = Field(None, description="An IANA name. A new home needs one.")
    template: Literal["demo"] | None = Field(None, description="Start with synthetic data.")
    currency: Annotated[str, StringConstraints(pattern="^[A-Za-z]{3}$", to_upper=True)] | None = (
        Field(None, description="An ISO 4217 code. A new home takes its time zone's.")
    )
    temperature_unit: Literal["F", "C"] | None = None
    billing_day: int | None = Field(None, ge=1, le=31)
    location: Location | None = Field(None, description="Null removes it.")
    profile: Profile | None = None
    clock: AwareDatetime | None = Field(None, description="Makes a new home a sandbox.")

    def changes(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self.model_fields_set - {"home"}}
        return {
            name: value for name, value in given.items() if value is not None or name == "location"
        }


class HomeList(BaseModel):
    homes: list[Home]


class Deleted(BaseModel):
    deleted: str
    left_changed: list[str] = Field([], description="With `force`: devices that may not be back.")


class Deletion(Input):
    force: bool = Field(False, description="Even if a real device is not seen back to normal.")


@skill("write", "PUT /v1/homes/{home}", scope="any")
def put_home(ctx: Context, settings: HomeSettings) -> Home:
    """Create a home, or change its time zone, currency, billing day, location or profile."""
    if settings.clock and not 1970 < settings.clock.year < 2200:
        raise Invalid("A sandbox's clock must be between the years 1971 and 2199.")

    def create_or_change() -> Home:
        found = ctx.runtime.ports.directory.homes.find(Home, settings.home)
        if not found and settings.home.startswith(SANDBOX_PREFIX):
            raise Invalid(f"Names that start {SANDBOX_PREFIX} are for evaluations. Choose another.")
        return _change(ctx, found, settings) if found else create_home(ctx, settings)

    return until_committed(create_or_change)


def create_home(ctx: Context, settings: HomeSettings) -> Home:
    if settings.home == DEMO_HOME and not settings.template:
        raise Invalid("The name demo is kept for the synthetic demo home. Choose another name.")
    fields = (DEMO_SETTINGS if settings.template else {}) | settings.changes()
    if "timezone" not in fields:
        raise Invalid("A new home needs a time zone. Give `timezone`, such as America/Chicago.")
    usual = {
        "currency": usual_currency(fields["timezone"]),
        "temperature_unit": usual_temperature_unit(fields["timezone"]),
    }
    home = Home(id=new_id(), name=settings.home, **(usual | fields))
    write = ctx.runtime.ports.directory.homes.write(Put(home.name, home, NEW))
    seeders = KEEPERS_OF_HOME_STATE if home.template else ()
    if refusals := announce(ctx.in_home(home), [write], HomeCreated(), seeders):
        raise Unavailable(f"The home exists, but its data is still to come. {refusals[0].detail}")
    return home


def _change(ctx: Context, found: Found[Home], settings: HomeSettings) -> Home:
    old = found.value
    home = old.model_copy(update=settings.changes())
    if home.template != old.template:
        raise Conflict(f"{old.name} already exists. Give the demo data a home of its own.")
    if home.clock and not old.clock:
        raise Conflict(f"{old.name} runs on real time. Give `clock` when creating a new home.")
    if home != old:
        write = ctx.runtime.ports.directory.homes.write(Put(home.name, home, found.version))
        followers = KEEPERS_OF_HOME_STATE if home.clock != old.clock else ()
        if refusals := announce(ctx.in_home(home), [write], HomeChanged(), followers):
            raise refusals[0]
    return home


@skill("read", "GET /v1/homes/{home}")
def get_home(ctx: Context, _: Nothing) -> Home:
    """A home's time zone, currency, billing day, location and profile."""
    return ctx.home


@skill("read", "GET /v1/homes")
def list_homes(ctx: Context, _: Nothing) -> HomeList:
    """The homes that this token reaches."""
    homes = ctx.runtime.ports.directory.homes
    if ctx.caller.home is None:
        every = (found.value for found in homes.all(Home, ""))
        return HomeList(homes=[home for home in every if not home.name.startswith(SANDBOX_PREFIX)])
    home = homes.get(Home, ctx.caller.home)
    return HomeList(homes=[home] if home else [])


@skill("read", "GET /v1/homes/{home}/export", human_only=True)
def export_home(ctx: Context, _: Nothing) -> Download:
    """Everything that is kept about a home, but for credentials, as a zip file."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("home.json", _plain_json(ctx.home.model_dump_json(), indent=1))
        for service in SERVICES:
            for name, file in ctx.ask(ExportHome(), service=service).files.items():
                archive.writestr(f"{service}/{name}", _for_export(name, file))
    name = f"homewatt-{ctx.home.name}.zip"
    return Download(name=name, media_type="application/zip", content=content.getvalue())


def _for_export(name: str, file: bytes) -> bytes:
    if name.startswith("documents/"):  # as the household added them
        return file
    if name.endswith(".json"):
        return _plain_json(file, indent=1)
    if name.endswith(".jsonl"):
        return b"".join(_plain_json(line, indent=None) + b"\n" for line in file.splitlines())
    return file


def _plain_json(text: str | bytes, indent: int | None) -> bytes:
    return json.dumps(without_controls(json.loads(text)), indent=indent).encode()


@skill("write", "DELETE /v1/homes/{home}", human_only=True)
def delete_home(ctx: Context, deletion: Deletion) -> Deleted:
    """Delete a home for good, with its readings, documents, devices, conversations and tokens.

    Its real devices are first put back to normal.
    """
    left_changed = _release_devices(ctx, deletion.force)
    if left_changed and not deletion.force:
        raise Conflict(
            f"{' '.join(left_changed)} The home is kept, so that Homewatt can go on trying; what "
            "was running has been cancelled. Delete it in a few minutes, or delete it anyway.",
            code="DEVICES_NOT_BACK",
            left_changed=left_changed,
        )
    directory = ctx.runtime.ports.directory
    # Tokens go first: they name their home, and must not open a later one of that name.
    tokens = directory.tokens.all(Token, "")
    keys = [token.key for token in tokens if token.value.home == ctx.home.name]
    delete_rows(directory.tokens.store, directory.tokens.partition, keys)
    announce(ctx, [directory.homes.write(Delete(ctx.home.name))], HomeDeleted(), SERVICES)
    return Deleted(deleted=ctx.home.name, left_changed=left_changed)


def _release_devices(ctx: Context, force: bool) -> list[str]:
    if ctx.home.synthetic or ctx.home.clock:  # these run no real devices
        return []
    try:
        return ctx.ask(ReleaseDevices()).left_changed
    except Unavailable:
        if not force:
            raise
        return ["This home's devices could not be checked."]
