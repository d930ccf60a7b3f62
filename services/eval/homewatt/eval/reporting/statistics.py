"""Intervals, tests between systems, and agreement between raters. Null is "not defined here"."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import stats

from homewatt.eval.reporting.summary_format import Comparison, Estimate, Pair


def estimate(values: Sequence[float], *, is_binary: bool = False) -> Estimate:
    """With a 95% interval: Wilson's for successes, and Student's for anything else."""
    if not values:
        return Estimate()
    n, mean = len(values), float(np.mean(values))
    sd = float(np.std(values, ddof=1)) if n > 1 else None
    if is_binary:
        low, high = stats.binomtest(round(sum(values)), n).proportion_ci(method="wilson")
    elif sd is None:
        return Estimate(n=n, mean=mean)
    else:
        half = stats.t.ppf(0.975, n - 1) * sd / n**0.5
        low, high = mean - half, mean + half
    return Estimate(n=n, mean=mean, sd=sd, low=low, high=high)


def compare_successes(metric: str, outcomes: dict[str, Sequence[float]]) -> Comparison | None:
    """Pearson's chi-squared across systems, then Fisher's test of each pair with Bonferroni."""
    table = {name: (round(sum(v)), len(v) - round(sum(v))) for name, v in outcomes.items() if v}
    if len(table) < 2 or not np.sum([*table.values()], axis=0).all():
        return None
    overall = stats.chi2_contingency([*table.values()], correction=False)
    named = list(combinations(table, 2))
    pairs = [
        Pair(systems=(a, b), p=p, adjusted_p=min(1, p * len(named)))
        for a, b in named
        for p in [stats.fisher_exact([table[a], table[b]]).pvalue]
    ]
    return Comparison(
        metric=metric,
        test="chi-squared",
        statistic=overall.statistic,
        p=overall.pvalue,
        pairs=pairs,
    )


def compare_values(metric: str, values: dict[str, Sequence[float]]) -> Comparison | None:
    """Kruskal-Wallis, corrected for ties."""
    groups = [group for group in values.values() if group]
    if len(groups) < 2 or len({value for group in groups for value in group}) < 2:
        return None
    statistic, p = stats.kruskal(*groups)
    return Comparison(metric=metric, test="Kruskal-Wallis", statistic=statistic, p=p)


def icc(ratings: Sequence[Sequence[float]]) -> float | None:
    """ICC(2,1) of Shrout and Fleiss (1979): a row for each subject, a column for each rater."""
    table = np.asarray(ratings, dtype=float)
    if len(table) < 2:
        return None
    n, k = table.shape
    rows, columns, grand = table.mean(axis=1), table.mean(axis=0), table.mean()
    between_rows, between_columns = k * rows.var(ddof=1), n * columns.var(ddof=1)
    error = ((table - rows[:, None] - columns + grand) ** 2).sum() / ((n - 1) * (k - 1))
    whole = between_rows + (k - 1) * error + k * (between_columns - error) / n
    return float((between_rows - error) / whole) if whole > 1e-12 else None


def kappa(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Cohen's."""
    a, b = np.asarray(first), np.asarray(second)
    by_chance = sum((a == label).mean() * (b == label).mean() for label in set(first))
    return float(((a == b).mean() - by_chance) / (1 - by_chance)) if by_chance < 1 else None
