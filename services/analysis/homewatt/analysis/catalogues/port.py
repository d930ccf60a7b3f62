"""What every country's catalogue gives: utilities, and the plans that each sells to homes."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any, Literal, Protocol, Self

from pydantic import BaseModel, Field

from homewatt.analysis.tariffs.model import Rates
from homewatt.analysis.tariffs.own_format import checked
from homewatt.analysis.tariffs.urdb import PARTS_OF_A_BILL
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid, NotFound

Equipment = Literal[
    "an electric car",
    "solar panels",
    "a home battery",
    "electric heating",
    "a controlled load",
    "an Economy 7 meter",
]
OLD_DAYS = 365
_SAY_NOTHING = {"and", "of", "the", "co", "company", "corp", "corporation", "inc", "llc"}


class Utility(BaseModel):
    id: str = Field(description="It holds the region or postcode, where prices depend on that.")
    name: str
    place: str = ""
    aliases: list[str] = Field([], exclude=True)
    has_plans: bool = Field(True, description="False where no catalogue in reach covers it.")


class Plan(BaseModel):
    id: str = Field(description="Its utility's id, a slash, and the catalogue's own name for it.")
    name: str
    catalogue: str
    rates: Rates | None = None
    refusal: str = Field("", description="Why it has no rates.")
    ends_on: date | None = None
    area: str = Field("", description="The baseline region, zone or network that it is for.")
    needs: list[Equipment] = []
    restriction: str = Field("", description="Who may have it, if not everyone.")
    is_for_new_customers: bool = False
    is_estimate: bool = Field(False, description="Its prices stand in for ones that float.")
    is_for_exports: bool = Field(False, description="Its prices are paid to the home.")

    def priced(self, read: Callable[[], dict[str, Any]]) -> Self:
        """With the rates that `read` gives, or its refusal: one odd plan spoils no other."""
        try:
            return self.model_copy(update={"rates": checked([read()]).versions[0]})
        except Invalid as refusal:
            return self.model_copy(update={"refusal": refusal.detail})

    def has_ended(self, today: date) -> bool:
        return self.ends_on is not None and self.ends_on < today

    def age_warning(self, today: date) -> str:
        as_of = self.rates.as_of if self.rates else None
        if self.ends_on and self.has_ended(today):
            return f"These prices ended on {wording.day(self.ends_on)}."
        if as_of is None:
            return "Its prices have no date, and may be old."
        if (today - as_of).days > OLD_DAYS:
            return f"Its prices date from {wording.day(as_of)}, and may have changed since."
        return ""

    def warnings(self, today: date) -> list[str]:
        """What to know before trusting a bill that is worked out from it."""
        found = [self.age_warning(today), part_of_a_bill(self.rates) if self.rates else ""]
        if self.is_estimate:
            found.append("Its prices are the retailer's estimate of ones that change all day.")
        return [warning for warning in found if warning] if self.rates else []


class Catalogue(Protocol):
    has_rivals: bool
    """Whether a home can change to another of its utilities."""

    def utilities(self, query: str) -> list[Utility]:
        """Those that a postcode or a name may mean, the likeliest first."""

    def utility(self, utility_id: str) -> Utility: ...

    def plans(self, utility: Utility) -> list[Plan]: ...


def part_of_a_bill(rates: Rates) -> str:
    """The caveat of rates that cover only delivery, or only energy."""
    return next((text for text in PARTS_OF_A_BILL.values() if text in rates.caveats), "")


def unknown_utility() -> NotFound:
    return NotFound("No utility has that id. Search for yours again.")


def best_matches(query: str, utilities: list[Utility]) -> list[Utility]:
    """By name, by initials such as PG&E or SMUD, or failing those by a near spelling."""
    from rapidfuzz import fuzz

    asked = _words(query)
    whole, partly, nearly = [], [], []
    for utility in utilities if asked else ():
        names = [_words(name) for name in (utility.name, *utility.aliases)]
        short = {"".join(words) for words in names} | {_initials(words) for words in names}
        if "".join(asked) in short:
            whole.append(utility)
        elif any(_begin_words(asked, [*words, *_words(utility.place)]) for words in names):
            partly.append(utility)
        elif any(fuzz.ratio("".join(asked), "".join(words)) >= 85 for words in names):
            nearly.append(utility)
    return whole + partly or nearly


def _words(name: str) -> list[str]:
    words = re.findall(r"[^\W_]+", name.lower())
    return [word for word in words if word not in _SAY_NOTHING]


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words)


def _begin_words(asked: list[str], words: list[str]) -> bool:
    """`con ed` begins Consolidated Edison, and a lone letter is a word only as itself."""
    return all(any(w.startswith(a) if a[1:] else w == a for w in words) for a in asked)
