"""What chat asks of knowledge."""

from typing import Literal

from pydantic import BaseModel


class Lookup(BaseModel):
    kind: Literal["lookup"] = "lookup"


KnowledgeRequest = Lookup
