"""What chat asks of control."""

from typing import Literal

from pydantic import BaseModel


class Status(BaseModel):
    kind: Literal["status"] = "status"


ControlRequest = Status
