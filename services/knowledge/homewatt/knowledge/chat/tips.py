"""General tips that suit the household."""

from homewatt.knowledge.guide.tips import tips_for
from homewatt.knowledge.guide.topics import GUIDE_DATE, GUIDE_ID, GUIDE_TITLE
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Tips
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.results import Citation


def answer_tips(ctx: Context, request: Tips) -> Answer:
    constraints = [*ctx.home.profile.constraints, *request.constraints]
    profile = ctx.home.profile.model_copy(update={"constraints": constraints})
    count = request.count or (3 if profile.level == "beginner" else 5)
    tips = tips_for(profile, request.season)[request.skip :]
    if not tips:
        return Answer(text="Those are all my tips.", suggestions=["How can I lower my bill?"])
    listed = "\n".join(f"- {tip}" for tip in (tips if request.show == "whole" else tips[:count]))
    title, whose = f"{GUIDE_TITLE}: Tips", "renters" if "renter" in constraints else "most homes"
    return Answer(
        text=f"These work for {whose}:\n\n{listed}",
        citations=[Citation(document=GUIDE_ID, title=title, date=str(GUIDE_DATE), text=listed)],
        suggestions=["Tell me more", "How can I lower my bill?"],
        request=request.model_copy(update={"count": count}),
        skills=["general_tips"],
    )
