"""The EPA's table of the utilities in each US ZIP code, from its Power Profiler."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

_OWNER_OR_SUFFIX = re.compile(r"\[.*|\b(co|company|inc|corp|llc)\b|\W", re.I)


class Territory(NamedTuple):
    """A utility in one state. Its plans in another are not for sale here."""

    eia_id: str
    state: str


class ZipTable(NamedTuple):
    names: dict[Territory, str]
    territories: dict[str, list[Territory]]  # by ZIP code, the main one first

    def near(self, zip_code: str) -> list[Territory]:
        """Those of the ZIP codes that begin with the same three digits, the commonest first."""
        nearby = (found for code, found in self.territories.items() if code[:3] == zip_code[:3])
        return [each for each, _ in Counter(t for found in nearby for t in found).most_common()]


def read_zip_table(content: bytes) -> ZipTable:
    """A few rows give a utility a number that is not the EIA's; they take its commonest."""
    reader = csv.DictReader(io.StringIO(content.decode("utf-8-sig")), restval="")
    if not {"zip", "state", "eiaid", "UtilName"} <= set(reader.fieldnames or ()):
        raise ValueError("This is not the table")
    rows = [row for row in reader if row["eiaid"].isdecimal()]
    rows.sort(key=lambda row: row.get("Predominant Utility") != "1")
    listed = Counter((row["UtilName"], row["state"], row["eiaid"]) for row in rows)
    by_name: dict[tuple[str, str], Territory] = {}
    meant, table = {}, ZipTable({}, {})
    for (name, state, eia_id), _ in listed.most_common():
        bare = _OWNER_OR_SUFFIX.sub("", name).lower()
        territory = by_name.setdefault((bare, state), Territory(eia_id, state))
        table.names.setdefault(territory, name)
        meant[name, state] = territory
    for row in rows:
        table.territories.setdefault(row["zip"], []).append(meant[row["UtilName"], row["state"]])
    return table
