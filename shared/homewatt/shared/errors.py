"""Refusals: failures that tell the caller what to do. Every surface words them the same way."""

from typing import Any, ClassVar


class Refusal(Exception):
    """`detail` is one sentence for a person: the cause, then the next step.

    Further keywords, such as `needs=["unit"]`, become fields of the error's JSON.
    """

    status: ClassVar[int] = 500
    default_code: ClassVar[str] = "INTERNAL"

    def __init__(self, detail: str, *, code: str | None = None, **fields: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.default_code
        self.fields = fields

    def body(self) -> dict[str, Any]:
        return {"code": self.code, "detail": self.detail, **self.fields}

    @staticmethod
    def from_body(status: int, body: dict[str, Any]) -> "Refusal":
        """Rebuild a refusal that crossed the bus or the network."""
        kind = next((kind for kind in _KINDS if kind.status == status), Refusal)
        return kind(**{"detail": f"The server answered {status}.", **body})


class Unauthorized(Refusal):
    status, default_code = 401, "UNAUTHORIZED"


class Forbidden(Refusal):
    status, default_code = 403, "FORBIDDEN"


class NotFound(Refusal):
    status, default_code = 404, "NOT_FOUND"


class Conflict(Refusal):
    """The request is sound, but the present state does not allow it."""

    status, default_code = 409, "INVALID_STATE"


class TooLarge(Refusal):
    status, default_code = 413, "TOO_LARGE"


class Invalid(Refusal):
    """The caller must correct the input."""

    status, default_code = 422, "INVALID_INPUT"


class TooFast(Refusal):
    status, default_code = 429, "RATE_LIMITED"


class Unavailable(Refusal):
    """Trying again later may work."""

    status, default_code = 503, "UNAVAILABLE"


class VersionConflict(Conflict):
    """A commit expected a version that another writer has replaced. Nothing was written."""

    default_code = "VERSION_CONFLICT"


class NewerFormat(Conflict):
    default_code = "NEWER_FORMAT"

    def __init__(self, what: str, found: int, known: int) -> None:
        super().__init__(
            f"{what} was written by a newer Homewatt (format {found}; this one reads up to "
            f"{known}). Upgrade Homewatt to open it."
        )


_KINDS = (Unauthorized, Forbidden, NotFound, Conflict, TooLarge, Invalid, TooFast, Unavailable)
