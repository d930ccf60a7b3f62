"""Settings, from HOMEWATT_* variables or a .env file in the working folder."""

import re
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyAddress,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from homewatt.shared.errors import Invalid


def split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaList = Annotated[list[str], NoDecode, BeforeValidator(split_commas)]


def _as_browsers_send(origins: list[str]) -> list[str]:
    """In lower case, with no final slash and no usual port."""
    whole = [origin.lower().removesuffix("/") for origin in origins]
    if not all(re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?", o) for o in whole):
        raise ValueError("name each origin in full, such as http://localhost:3000, with no *")
    return [o.removesuffix(":443" if o.startswith("https") else ":80") for o in whole]


class Settings(BaseSettings):
    """Each part of the product declares the settings that it reads as a subclass."""

    model_config = SettingsConfigDict(
        env_prefix="HOMEWATT_",
        env_file=".env",
        env_file_encoding="utf-8-sig",  # or a byte-order mark would hide the first setting
        extra="ignore",
        env_ignore_empty=True,
    )


class HostSettings(Settings):
    data: Path = Field(default_factory=lambda: user_data_path("homewatt", appauthor=False))
    url: str | None = None
    token: SecretStr | None = None
    allowed_hosts: CommaList = []
    allowed_origins: Annotated[CommaList, AfterValidator(_as_browsers_send)] = []
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "WARNING"
    max_upload_mb: int = Field(256, ge=1)
    requests_per_second: int = Field(500, ge=1)


class AddOnSettings(Settings):
    """For running as a Home Assistant add-on, which `add_on_options` alone turns on."""

    add_on_options: Path | None = None
    supervisor_url: str = "http://supervisor"
    supervisor_address: IPvAnyAddress = IPv4Address("172.30.32.2")
    supervisor_token: SecretStr = Field(SecretStr(""), validation_alias="SUPERVISOR_TOKEN")

    @property
    def hub_url(self) -> str | None:
        """The Supervisor's proxy for Home Assistant's API."""
        return f"{self.supervisor_url.rstrip('/')}/core" if self.add_on_options else None


SomeSettings = TypeVar("SomeSettings", bound=Settings)


def load(kind: type[SomeSettings]) -> SomeSettings:
    try:
        return kind()
    except UnicodeDecodeError:
        raise Invalid("The file .env is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise Invalid(f"Cannot read .env ({error.strerror}). Check its permissions.") from None
    except ValidationError as error:
        problem = error.errors()[0]  # never its input, which may be a key
        name = str(problem["loc"][0]).upper() if problem["loc"] else "*"
        name = name if name.endswith("_API_KEY") else f"HOMEWATT_{name.removeprefix('HOMEWATT_')}"
        raise Invalid(
            f"The setting {name} is wrong: {problem['msg']}. Correct it in the environment or .env."
        ) from None


def check_all() -> None:
    """Validate the settings of every part that is loaded, so that a mistake shows at start."""
    for kind in Settings.__subclasses__():
        if not any(field.is_required() for field in kind.model_fields.values()):
            load(kind)
