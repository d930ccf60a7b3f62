"""The record of a home's own weather file."""

from homewatt.shared.stored import Stored

KEY = "weather-file"


class StoredWeatherFile(Stored):
    name: str
    place: str
    blob: str
    first_hour: int | None
    """Hours since 1970; None for a typical year."""
    hours: int
    utc_offset_hours: float

    @property
    def typical(self) -> bool:
        return self.first_hour is None

    @property
    def credit(self) -> str:
        return f"{'Typical-year weather' if self.typical else 'Weather'} from the file {self.name}"
