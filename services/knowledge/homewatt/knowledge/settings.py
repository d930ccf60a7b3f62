"""Knowledge's settings. The embedder's are in shared, because the router uses it too."""

from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from homewatt.shared.settings import Settings


def _web_address(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("http://", "https://")):
        raise ValueError("it must start with http:// or https://")
    return url


class SearchSettings(Settings):
    opensearch_url: Annotated[SecretStr, AfterValidator(_web_address)] | None = None
    opensearch_index: str = Field("homewatt", pattern=r"^[a-z0-9][a-z0-9_-]{0,99}$")
    opensearch_region: str | None = None


class WeatherSettings(Settings):
    open_meteo_url: str | None = Field(None, pattern=r"^https?://\S+$")
    open_meteo_key: SecretStr | None = None
