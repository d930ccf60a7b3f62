"""The built-in guide, its tips and its glossary. None of them uses a home's figures."""

import datetime
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from homewatt.knowledge.guide.tips import tips_for
from homewatt.knowledge.guide.topics import GUIDE_DATE, guide_sections
from homewatt.knowledge.skills.search import QuestionText
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Lookup
from homewatt.shared.domain.glossary import TERMS
from homewatt.shared.results import Citation, Result
from homewatt.shared.skills import Input, Nothing, skill


class GuideSection(BaseModel):
    question: str
    text: str


class Topic(BaseModel):
    id: str
    title: str
    sections: list[GuideSection]


class Guide(BaseModel):
    date: datetime.date
    topics: list[Topic]
    glossary: dict[str, str]


class GeneralQuestion(Input):
    q: QuestionText


class Explanation(Result):
    citations: list[Citation]


class TipsWanted(Input):
    season: Literal["summer", "winter"] | None = None
    count: int = Field(5, ge=1, le=20)


class Tips(Result):
    tips: list[str]


@skill("read", "GET /v1/guide")
def read_guide(ctx: Context, _: Nothing) -> Guide:
    """The whole of the built-in guide and its glossary."""
    topics = [
        Topic(
            id=topic_id,
            title=title,
            sections=[GuideSection(question=s.questions[0], text=s.text) for s in sections],
        )
        for (topic_id, title), sections in groupby(
            guide_sections(), lambda s: (s.topic_id, s.topic)
        )
    ]
    return Guide(date=GUIDE_DATE, topics=topics, glossary={t.name: t.meaning for t in TERMS})


@skill("read", "GET /v1/homes/{home}/explanation", model=True, mcp=True)
def explain_topic(ctx: Context, question: GeneralQuestion) -> Explanation:
    """Answer a general energy question from the built-in guide and the home's documents."""
    from homewatt.knowledge.chat.lookups import answer_lookup

    answer = answer_lookup(ctx, Lookup(about=question.q))
    return Explanation(summary=answer.text, notes=answer.notes, citations=answer.citations)


@skill("read", "GET /v1/homes/{home}/tips", model=True)
def general_tips(ctx: Context, wanted: TipsWanted) -> Tips:
    """General ways to save that suit the household's profile, with no use of its readings."""
    tips = tips_for(ctx.home.profile, wanted.season)[: wanted.count]
    return Tips(summary="\n".join(f"- {tip}" for tip in tips), tips=tips)
