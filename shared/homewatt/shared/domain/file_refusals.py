"""The refusals that every reader of tables, workbooks and archives shares."""

from homewatt.shared.errors import Invalid, TooLarge


def within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLarge(f"The file has more than {limit:,} {what}. Split it, and send the parts.")


def unreadable(detail: str) -> Invalid:
    return Invalid(detail, code="UNREADABLE_FILE")
