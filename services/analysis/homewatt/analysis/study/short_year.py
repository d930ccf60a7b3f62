"""The warning that goes before any yearly figure, if a year was not measured."""

from homewatt.analysis.study.report import Report

NEARLY_A_YEAR_DAYS = 330


def short_year_caution(
    report: Report, days: float, during: str, what: str = "Your readings"
) -> str:
    """Empty if the days are nearly a year. Call it after the answer's own fact is spelled."""
    if days >= NEARLY_A_YEAR_DAYS:
        return ""
    return (
        f"{what} cover only {report.count('days measured', round(days), 'day')}, {during}. Other "
        "seasons will differ, so each yearly figure here is a rough guess."
    )
