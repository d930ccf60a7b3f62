"""The language-model port. With no provider configured, nothing here is ever called."""

from homewatt.shared.models.fallback import Fallback, configured_models, model_for
from homewatt.shared.models.port import (
    Completion,
    LanguageModel,
    ModelFailed,
    Prompt,
    Tool,
    ToolCall,
    ToolResult,
    json_object,
)

__all__ = [
    "Completion",
    "Fallback",
    "LanguageModel",
    "ModelFailed",
    "Prompt",
    "Tool",
    "ToolCall",
    "ToolResult",
    "configured_models",
    "json_object",
    "model_for",
]
