#!/usr/bin/env python3
"""Writes mean-tests.txt: what SciPy and statsmodels give for seeded groups of numbers.

It needs scipy, pandas and statsmodels. A case is a line `group` for each group, and then a line
of figures in the order of MeanTest (src/stats/mean_tests.h). tests/unit/mean_tests.c reads it.
"""

from collections.abc import Iterable
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
import scipy
import statsmodels
from scipy import optimize, stats
from statsmodels.stats.anova import AnovaRM

Groups = list[np.ndarray]


def line(name: str, values: Iterable[float]) -> str:
    return " ".join([name, *(f"{value:.12g}" for value in values)])


def t_figures(test, effect: float) -> list[float]:
    return [test.statistic, test.df, nan, test.pvalue, effect, *test.confidence_interval(), nan, nan]


def paired(groups: Groups) -> list[float]:
    differences = groups[0] - groups[1]
    effect = differences.mean() / differences.std(ddof=1)
    return [*t_figures(stats.ttest_rel(*groups), effect), *stats.wilcoxon(*groups)]


def independent(groups: Groups) -> list[float]:
    effect = stats.ttest_ind(*groups).statistic * np.sqrt(sum(1 / len(g) for g in groups))
    welch = stats.ttest_ind(*groups, equal_var=False)
    return [*t_figures(welch, effect), *stats.mannwhitneyu(*groups)]


def f_figures(f: float, df: float, df_error: float, p: float) -> list[float]:
    """The interval of eta squared comes from inverting the noncentral F distribution."""

    def bound(chance: float) -> float:
        if stats.f.cdf(f, df, df_error) <= chance:
            return 0
        found = optimize.brentq(lambda nc: stats.ncf.cdf(f, df, df_error, nc) - chance, 1e-9, 1e6)
        return found / (found + df + df_error + 1)

    return [f, df, df_error, p, f * df / (f * df + df_error), bound(0.975), bound(0.025)]


def one_way(groups: Groups) -> list[float]:
    f, p = stats.f_oneway(*groups)
    df_error = sum(map(len, groups)) - len(groups)
    return [*f_figures(f, len(groups) - 1, df_error, p), nan, nan, *stats.kruskal(*groups)]


def repeated(groups: Groups) -> list[float]:
    rows = [(who, g, value) for g, group in enumerate(groups) for who, value in enumerate(group)]
    long = pd.DataFrame(rows, columns=["who", "condition", "value"])
    f, df, df_error, p = AnovaRM(long, "value", "who", ["condition"]).fit().anova_table.iloc[0]
    centring = np.eye(len(groups)) - 1 / len(groups)
    eigenvalues = np.linalg.eigvalsh(centring @ np.cov(groups) @ centring)
    epsilon = eigenvalues.sum() ** 2 / (df * (eigenvalues**2).sum())
    corrected = stats.f.sf(f, epsilon * df, epsilon * df_error)
    return [*f_figures(f, df, df_error, p), epsilon, corrected, *stats.friedmanchisquare(*groups)]


def cases() -> list[str]:
    chance = np.random.default_rng(1)
    lines = []
    # Few digits make ties and zero differences. The sizes lie on both sides of the exact tests' limits.
    for test, sizes, apart, digits in [
        (paired, [3] * 2, 1, 4), (paired, [12] * 2, 0.5, 4), (paired, [13] * 2, 1, 0),
        (paired, [14] * 2, 1, 0), (paired, [50] * 2, -0.3, 6), (paired, [51] * 2, 0.3, 6),
        (paired, [200] * 2, 0.1, 1),
        (independent, [2, 3], 2, 4), (independent, [7, 30], -0.5, 4), (independent, [40, 25], 1, 0),
        (one_way, [2, 2, 2], 2, 4), (one_way, [5, 9, 14], 0, 4), (one_way, [30] * 6, 0.2, 0),
        (one_way, [100, 80, 120], 6, 3),
        (repeated, [3] * 3, 1, 4), (repeated, [20] * 3, 0, 4), (repeated, [15] * 5, 0.4, 0),
        (repeated, [60] * 4, 3, 3),
    ]:  # fmt: skip
        own = chance.normal(0, 1, max(sizes))
        groups = [
            np.round(own[:size] + chance.normal(apart * g, 1 + g / 2, size), digits)
            for g, size in enumerate(sizes)
        ]
        lines += [line("group", group) for group in groups]
        lines.append(line("same" if test in (paired, repeated) else "different", test(groups)))
    return lines


if __name__ == "__main__":
    versions = f"SciPy {scipy.__version__} and statsmodels {statsmodels.__version__}"
    text = "\n".join([f"# Written by mean_tests.py with {versions}.", *cases(), ""])
    (Path(__file__).parent / "mean-tests.txt").write_text(text)
