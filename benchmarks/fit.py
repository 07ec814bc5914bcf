"""Refit the ledger's weights on the development part, and write them to `tieout/ledger/weights.json`.

Each change is a choice among its open causes and "nothing was lost". The weights make the right choice
likeliest, with a penalty on their size. The figures that it prints hold each repository out in turn.
"""

import json
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.optimize import minimize

from benchmarks.common import cases, parser, share
from benchmarks.examples import examples
from tieout.ledger.decide import WEIGHTS

IMPORTANCE = {"dropped": 1.0, "clean": 1.0, "ordinary": 1.0, "guard": 0.4, "fault": 0.3}
PENALTY = 0.15
ALARM_RATE = 0.06
"""The share of ordinary commits, and of clean refactors, that the threshold lets alarm."""
FOLDS = 5


class Table:
    """One row for each account that may lead a cause."""

    def __init__(self, listed, names):
        self.examples = listed
        rows = [
            (e, c, row)
            for e, each in enumerate(listed)
            for c, cause in enumerate(each.causes)
            for row in cause
        ]
        self.features = np.array([[row[0].get(name, 0.0) for name in names] for _, _, row in rows])
        self.example = np.array([e for e, _, _ in rows])
        self.is_loss = np.array([row[1] for _, _, row in rows])
        self.starts = np.flatnonzero(np.diff([e * 10**6 + c for e, c, _ in rows], prepend=-1))
        self.sort = np.array([each.sort for each in listed])
        self.is_positive = ~np.isin(self.sort, ("clean", "ordinary"))

    def leads(self, weights):
        """The row of each cause that scores highest."""
        scores = self.features @ weights
        cause = np.searchsorted(self.starts, np.arange(len(scores)), side="right")
        return np.lexsort((-scores, cause))[self.starts]

    def fit(self, used):
        count = len(self.examples)
        importance = used * np.array([IMPORTANCE[each] for each in self.sort])
        has_loss = np.bincount(self.example, self.is_loss, count) > 0
        importance *= has_loss | ~self.is_positive
        found, rows = np.zeros(self.features.shape[1] + 1), np.arange(len(self.example))
        for _ in range(3):
            features, example, is_loss = self.features[rows], self.example[rows], self.is_loss[rows]
            weight = importance * ((np.bincount(example, is_loss, count) > 0) | ~self.is_positive)
            loss = partial(_loss, features, example, is_loss, self.is_positive, weight)
            found = minimize(loss, found, jac=True, method="L-BFGS-B").x
            rows = self.leads(found[:-1])
        return found[:-1], found[-1]

    def outcomes(self, weights, bias=0.0):
        """For each example: its best score, and the rank and the score of its loss."""
        rows, count = self.leads(weights), len(self.examples)
        scores, example = self.features[rows] @ weights + bias, self.example[rows]
        best, of_loss = np.full(count, -np.inf), np.full(count, -np.inf)
        np.maximum.at(best, example, scores)
        np.maximum.at(of_loss, example, np.where(self.is_loss[rows], scores, -np.inf))
        rank = np.bincount(example, scores > of_loss[example], count) + 1
        return np.array([best, np.where(np.isfinite(of_loss), rank, np.inf), of_loss])

    def threshold(self, best):
        return max(
            np.quantile(best[self.sort == sort], 1 - ALARM_RATE, method="higher")
            for sort in ("ordinary", "clean")
        )

    def held_out(self):
        fold = np.array([zlib.crc32(each.repo.encode()) % FOLDS for each in self.examples])
        found = np.zeros((3, len(fold)))
        for each in range(FOLDS):
            found[:, fold == each] = self.outcomes(*self.fit(fold != each))[:, fold == each]
        return found

    def report(self, best, rank, of_loss):
        alarm = self.threshold(best)
        for sort in IMPORTANCE:
            own = self.sort == sort
            if sort in ("clean", "ordinary"):
                yield f"{sort}: alarmed {share((best[own] > alarm).sum(), own.sum())}"
            else:
                first, alarmed = (
                    share((rank[own] <= 3).sum(), own.sum()),
                    share((of_loss[own] > alarm).sum(), own.sum()),
                )
                yield f"{sort}: first three {first}, alarmed {alarmed}"


def _loss(features, example, is_loss, is_positive, importance, guess):
    odds = np.exp(np.minimum(features @ guess[:-1] + guess[-1], 50))
    total = 1 + np.bincount(example, odds, len(importance))
    right = np.where(is_positive, np.bincount(example, odds * is_loss, len(importance)) + 1e-30, 1)
    slope = importance[example] * odds * (1 / total[example] - is_loss / right[example])
    value = importance @ np.log(total / right) + PENALTY * guess[:-1] @ guess[:-1]
    return value, np.append(slope @ features + 2 * PENALTY * guess[:-1], slope.sum())


def write(listed):
    names = sorted({name for each in listed for cause in each.causes for row in cause for name in row[0]})
    table = Table(listed, names)
    print(*table.report(*table.held_out()), sep="\n")
    weights = table.fit(np.ones(len(listed)))[0].round(2)
    best, _, of_loss = table.outcomes(weights)
    alarm = round(table.threshold(best) + 0.01, 2)
    error = round(float(np.median(of_loss[(table.sort == "dropped") & (of_loss > alarm)])), 2)
    fitted = {"weights": dict(zip(names, weights.tolist(), strict=True)), "alarm": alarm, "error": error}
    WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n")


def main():
    clones = parser(__doc__).parse_args().clones
    jobs = [(sort, case) for sort in ("dropped", "clean", "ordinary") for case in cases(sort, "development")]
    with ProcessPoolExecutor() as pool:
        write(
            [
                each
                for found in pool.map(partial(examples, clones), *zip(*jobs, strict=True))
                for each in found
            ]
        )


if __name__ == "__main__":
    main()
