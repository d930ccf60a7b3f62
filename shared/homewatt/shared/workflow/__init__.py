"""Work that is fanned out over many items, by local workers or by Step Functions."""

from homewatt.shared.workflow.work import FanOut, ItemOutcome, Progress, fan_out

__all__ = ["FanOut", "ItemOutcome", "Progress", "fan_out"]
