"""Where each catalogue is published."""

from pydantic import SecretStr

from homewatt.shared import settings

_GITHUB = "https://raw.githubusercontent.com"


class CatalogueSettings(settings.Settings):
    ratebook_url: str = f"{_GITHUB}/cbetz/ratebook/main/packages/ratebook-data/dataset"
    zip_table_url: str = f"{_GITHUB}/USEPA/power-profiler/master/app/data/zip.csv"
    urdb_url: str = "https://api.openei.org"
    urdb_key: SecretStr | None = None
    cdr_url: str = "https://cdr.energymadeeasy.gov.au"
    # The regulator lists its retailers only in a PDF; this is the same list as JSON.
    cdr_retailers_url: str = (
        "https://jxeeno.github.io/energy-cdr-prd-endpoints/energy-prd-endpoints.json"
    )
