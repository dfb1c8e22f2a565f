#!/usr/bin/env python3
"""Writes classifiers.txt beside this file: some data, what scikit-learn's naive Bayes makes of it,
and statsmodels' two-way ANOVA."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.preprocessing import StandardScaler
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

ROWS, COLUMNS, CLASSES, CODES = 30, 4, 3, 5


def line(name: str, values: Iterable[float]) -> str:
    return " ".join([name, *(f"{value:.10g}" for value in values)])


def main() -> None:
    chance = np.random.default_rng(1)
    labels = chance.integers(CLASSES, size=ROWS)
    codes = (chance.integers(3, size=(ROWS, COLUMNS)) + labels[:, None]) % CODES
    bags = np.array([np.bincount(row, minlength=CODES) for row in codes])
    measures = (chance.normal(labels[:, None], size=(ROWS, COLUMNS)) * [1, 10, 100, 0]).round(2)
    scaled = StandardScaler().fit_transform(measures)
    cells = pd.DataFrame([(r, c) for r in range(4) for c in range(3) for _ in range(5)])
    cells.columns = ["row", "column"]
    cells["score"] = chance.normal(0.3 * cells.row * cells.column).round(3)
    anova = anova_lm(ols("score ~ C(row) * C(column)", cells).fit())
    lines = [
        "# Written by classifiers.py.",
        line("labels", labels),
        line("codes", codes.ravel()),
        line("multinomial", MultinomialNB().fit(bags, labels).predict_proba(bags).ravel()),
        line("measures", measures.ravel()),
        line("gaussian", GaussianNB().fit(scaled, labels).predict_proba(scaled).ravel()),
        line("scores", cells.score),
        line("anova", anova[["F", "PR(>F)"]][:3].to_numpy().ravel()),
    ]
    Path(__file__).with_suffix(".txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
