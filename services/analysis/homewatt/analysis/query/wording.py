"""One figure in sentences. The first holds the answer, and says what was understood."""

import numpy as np

from homewatt.analysis.query import phrases
from homewatt.analysis.query.engine import Figure, Table
from homewatt.analysis.query.figure_text import FigureText
from homewatt.analysis.query.group_wording import MOST_ROWS, say_count, say_other_end, say_statistic
from homewatt.analysis.query.measures import run_starts
from homewatt.analysis.study.figures import days_seen, mean_kw, peak_of, say_total
from homewatt.analysis.study.groups import ranked
from homewatt.analysis.study.report import interval, moment
from homewatt.analysis.study.subjects import spoken
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid


def say_figure(words: FigureText, figure: Figure) -> None:
    statistic, found = words.query.statistic, figure.sample.study
    if statistic in ("count", "list", "streak") and figure.table:
        say_count(words, figure, figure.table)
    elif not found.load.measured.any():
        words.report.fact("times that this held", 0)
        words.report.say(f"I found no readings {found.during}: that never happened.")
    elif not np.isfinite(figure.value):
        raise Invalid(
            f"There is nothing to work out {words.what(figure)}{words.each} from {found.during}. "
            "Choose another period."
        )
    elif statistic and figure.table:
        say_statistic(words, figure, figure.table)
    else:
        _say_overall(words, figure)
        if figure.table:
            _say_groups(words, figure, figure.table)


def _say_overall(words: FigureText, figure: Figure) -> None:
    report, quantity, found = words.report, words.query.quantity, figure.sample.study
    who, during = found.subject.who, found.during
    if figure.out_of:
        _say_share(words, figure)
    elif quantity == "energy" and not words.each:
        say_total(report, found)
        _say_circuits(words, figure)
    elif quantity in ("energy", "power"):
        name = {"day": "daily mean", None: "mean power"}.get(words.query.per, "mean")
        report.say(
            f"{found.subject.did(f'an average of {words.rate(name, figure.value)}')} {during}."
        )
        total = report.kwh("total", found.load.total_kwh)
        report.say(f"That is {total} over {days_seen(report, found)} with readings.")
    elif quantity in ("cost", "price"):
        amount = words.rate(quantity, figure.value)
        if words.each or quantity == "price":
            report.say(
                f"{phrases.did(quantity, found.subject, f'an average of {amount}')} {during}."
            )
        else:
            energy = f"{report.kwh('energy', found.load.total_kwh)} {_used(figure)}"
            report.say(f"{phrases.did(quantity, found.subject, amount)} {during}, for {energy}.")
    elif quantity.endswith("_power") and (peak := peak_of(found, quantity == "lowest_power")):
        power = words.amount(quantity.replace("_", " "), figure.value)
        went = "peaked at" if quantity == "peak_power" else "was lowest at"
        report.say(f"{found.subject.noun} {went} {power} {during}, at {moment(peak.at)}.")
        report.say(f"The average was {report.kw('mean power', mean_kw(found))}.")
        report.note(f"That is a {interval(peak.step_s)} mean; brief surges do not show.")
    elif quantity == "runs":
        _say_runs(words, figure)
    elif quantity == "hours_on":
        report.say(f"{who} ran for {words.rate('running time', figure.value)} {during}.")
    elif quantity in ("days", "hours"):
        report.say(f"Your readings have {words.rate(quantity, figure.value)} {during}.")
    else:
        report.say(f"{words.what(figure)} was {words.amount(quantity, figure.value)} {during}.")


def _used(figure: Figure) -> str:
    return {"import": "bought", "export": "sent out"}.get(
        figure.sample.study.subject.flow or "", "used"
    )


def _say_share(words: FigureText, figure: Figure) -> None:
    assert figure.out_of
    report, part, whole = words.report, figure.sample.study, figure.out_of.study
    measured = [phrases.measured(words.query.quantity, one.subject) for one in (part, whole)]
    when = "then" if whole.during == part.during else whole.during
    when = "at all times" if when == part.dates else when
    sentence = f"{measured[0]} {part.during} was {words.amount('share', figure.value)} of "
    sentence += f"{'that' if measured[0] == measured[1] else measured[1]} {when}"
    if figure.amounts:
        plain = FigureText(report, words.query.model_copy(update={"out_of": None}))
        own, of_all = figure.amounts
        sentence += f": {plain.amount('total', own)} of {plain.rate('whole', of_all)}"
    report.say(f"{sentence}.")


def _say_circuits(words: FigureText, figure: Figure) -> None:
    found = figure.sample.study
    if words.query.by or not 1 < len(found.subject.circuits) <= 6:
        return
    parts = []
    for name, series in zip(found.subject.circuits, found.subject.series, strict=True):
        load = found.grid(series).only(found.chosen)
        amount = words.amount(name, load.total_kwh) if load.measured.any() else "not measured"
        parts.append(f"{spoken(name)} {amount}")
    words.report.say(f"By circuit: {wording.listing(parts)}.")


def _say_runs(words: FigureText, figure: Figure) -> None:
    report, found = words.report, figure.sample.study
    times = words.amount("runs", figure.value).replace("run", "time") + words.each
    starts = np.flatnonzero(run_starts(found) & found.load.measured)
    if not len(starts):
        report.say(f"{found.subject.who} ran {times} {found.during}: it did not start.")
        return
    each = report.kwh("energy a run", found.load.total_kwh / len(starts))
    report.say(f"{found.subject.who} ran {times} {found.during}, using about {each} each time.")
    report.say(f"It last started at {moment(found.timeline.time_of(int(starts[-1])))}.")
    report.note("Runs less than an hour apart are counted as one.")


def _say_groups(words: FigureText, figure: Figure, table: Table) -> None:
    known = np.flatnonzero(np.isfinite(table.values)).tolist()
    if len(known) > MOST_ROWS:
        for lowest in (False, True):
            say_other_end(words, table, lowest)
    elif len(known) > 1:
        order = ranked(table.values, table.whole).tolist() if table.circuits else known
        words.report.say(f"By {words.group}:{words.rows(figure, order)}")
