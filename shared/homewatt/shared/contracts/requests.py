"""Everything that a message can ask for, as types. A service is sent one of these, not the text."""

from typing import Annotated

from pydantic import Field

from homewatt.shared.contracts.commands import ControlRequest
from homewatt.shared.contracts.lookups import KnowledgeRequest
from homewatt.shared.contracts.questions import AnalysisRequest

AnyRequest = Annotated[
    AnalysisRequest | KnowledgeRequest | ControlRequest, Field(discriminator="kind")
]
