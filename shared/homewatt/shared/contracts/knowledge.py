"""What knowledge announces and answers."""

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared.messages import Request

MOST_WEATHER_HOURS = 11 * 8784


class HourlyWeather(BaseModel):
    """Means over each hour from `start`; null where unknown."""

    start: AwareDatetime
    temperature_c: list[float | None]
    ghi_w_m2: list[float | None] = Field(description="Global horizontal irradiance.")
    dni_w_m2: list[float | None] = Field(description="Direct normal irradiance.")
    dhi_w_m2: list[float | None] = Field(description="Diffuse horizontal irradiance.")
    source: str = Field(description="The credit to show, which says if the weather is synthetic.")
    typical: bool = Field(False, description="Some hours are a typical year's, not those days'.")


class GetWeather(Request[HourlyWeather]):
    """Past or forecast hours. Refused with the code NO_WEATHER if the home has no source."""

    OWNER = "knowledge"

    start: AwareDatetime
    hours: int = Field(ge=1, le=MOST_WEATHER_HOURS)
    as_read: bool = Field(False, description="Temperatures as read in each hour, not its mean.")
    with_sun: bool = Field(True, description="Without it, the irradiances may be left empty.")


class DocumentMatch(BaseModel):
    answers: bool


class MatchDocuments(Request[DocumentMatch]):
    """Whether one of the home's own documents clearly answers a question."""

    OWNER = "knowledge"

    question: str = Field(min_length=1, max_length=2000)
    names: list[str] = Field([], description="If given, only whether a title has one of these.")
