"""Where the electricity goes, and what the household says that the home has."""

from homewatt.analysis.end_uses.breakdown import EndUses, breakdown
from homewatt.analysis.end_uses.equipment import APPLIANCES, Equipment, StoredEquipment
from homewatt.analysis.end_uses.loading import EQUIPMENT_KEY, load_equipment, load_split
from homewatt.analysis.end_uses.naming import EQUIPMENT
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.selection import study
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.records import Put, until_committed, version_of
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, skill


class EquipmentChange(Input, Equipment):
    """Whatever is left out stays as it is, and null takes back what was said."""


class Stated(Result):
    equipment: Equipment


@skill("read", "GET /v1/homes/{home}/insights/end-uses", mcp=True)
def split_end_uses(ctx: Context, dates: Dates) -> EndUses:
    """Use and cost of heating, cooling, car, hot water, pool and standby, metered or estimated."""
    sources = Sources(ctx)
    whole = study(sources.household, dates)
    return breakdown(load_split(ctx, sources.household), whole, sources.costs_of_all(whole))


@skill("read", "GET /v1/homes/{home}/equipment")
def get_equipment(ctx: Context, _: Nothing) -> Stated:
    """What the household has said that the home has and lacks."""
    has = load_equipment(ctx)
    said = _in_words(has.model_dump(exclude_none=True))
    summary = f"You have said that your home has {said}." if said else "You have not said yet."
    return Stated(summary=summary, equipment=has)


@skill("write", "PATCH /v1/homes/{home}/equipment")
def set_equipment(ctx: Context, change: EquipmentChange) -> Stated:
    """Say what the home has and lacks, such as no car or gas heating. Estimates keep to it."""
    changed = change.model_dump(exclude_unset=True)

    def commit() -> Equipment:
        stored = ctx.records.find(StoredEquipment, EQUIPMENT_KEY)
        has = (stored.value.has if stored else Equipment()).model_copy(update=changed)
        ctx.commit(Put(EQUIPMENT_KEY, StoredEquipment(has=has), version_of(stored)))
        return has

    has, sentences = until_committed(commit), []
    if said := _in_words(changed):
        sentences.append(f"Noted: your home has {said}. My estimates will keep to that.")
    if unsaid := [EQUIPMENT[use] for use in APPLIANCES if changed.get(use, False) is None]:
        sentences.append(f"I will go by your readings for any {wording.listing(unsaid, 'or')}.")
    return Stated(summary=" ".join(sentences) or "Nothing was changed.", equipment=has)


def _in_words(said: dict[str, bool | None]) -> str:
    articles = {"ev": "an ", "water_heater": "an ", "pool": "a "}
    return wording.listing(
        [
            (articles.get(use, "") if said[use] else "no ") + EQUIPMENT[use]
            for use in APPLIANCES
            if said.get(use) is not None
        ]
    )
