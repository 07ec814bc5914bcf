"""Refit the ledger's weights on the development part, and write them to `tieout/ledger/weights.json`.

Each change is a choice among its open causes and "nothing was lost". The weights make the right choice
likeliest, with a penalty on their size. Planted faults set only the weights of `features.FAULTS`, after the
others are fixed. The figures that it prints are held out, in folds by repository.
"""

import json
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.optimize import minimize

from benchmarks.common import cases, parser, share
from benchmarks.examples import examples, rewrites
from tieout.ledger.decide import WEIGHTS
from tieout.ledger.features import FAULTS

IMPORTANCE = {"dropped": 1.0, "clean": 1.0, "ordinary": 1.0, "guard": 0.6, "rewrite": 0.6, "fault": 2.0}
HARMLESS = ("clean", "ordinary", "rewrite")
PENALTY, FAULT_PENALTY = 0.5, 0.01
SHARING = 0.7
"""The n accounts of a cause each count as n to the minus this power, so that size alone does not win."""
ALARM_RATE = 0.06
"""The share of ordinary commits, and of clean refactors, that the threshold lets alarm."""
FOLDS = 5


class Table:
    """One row for each account that may lead a cause."""

    def __init__(self, listed):
        causes = [(number, cause) for number, each in enumerate(listed) for cause in each.causes]
        rows = [(number, len(cause), *row) for number, cause in causes for row in cause]
        example, size, features, is_loss, _ = zip(*rows, strict=True)
        self.names = [*sorted(set().union(*features).difference(FAULTS)), *FAULTS]
        self.features = np.array([[each.get(name, 0.0) for name in self.names] for each in features])
        self.example, self.is_loss = np.array(example), np.array(is_loss)
        self.offset = -SHARING * np.log(size)
        self.cause = np.repeat(np.arange(len(causes)), [len(cause) for _, cause in causes])
        self.sort = np.array([each.sort for each in listed])
        self.fold = np.array([zlib.crc32(each.repo.encode()) % FOLDS for each in listed])
        self.is_harmless = np.isin(self.sort, HARMLESS)

    def total(self, values):
        """Of each example."""
        return np.bincount(self.example, values, len(self.sort))

    def _best(self, features, offset, importance, penalty):
        def cost(weights):
            odds = np.exp(np.minimum(features @ weights + offset, 50))
            whole, right = 1 + self.total(odds), self.total(odds * self.is_loss) + self.is_harmless + 1e-30
            slope = (importance / whole)[self.example] - self.is_loss * (importance / right)[self.example]
            value = importance @ np.log(whole / right) + (penalty * weights) @ weights
            return value, (odds * slope) @ features + 2 * penalty * weights

        return minimize(cost, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x

    def fit(self, used):
        """The weights, and the bias against "nothing was lost"."""
        importance = used * np.array([IMPORTANCE[each] for each in self.sort])
        importance *= self.is_harmless | (self.total(self.is_loss) > 0)
        usual, faults = np.hsplit(self.features, [-len(FAULTS)])
        usual = np.column_stack([usual, np.ones(len(usual))])
        penalty = np.append(np.full(usual.shape[1] - 1, PENALTY), 0)
        first = self._best(usual, self.offset, importance * (self.sort != "fault"), penalty)
        second = self._best(faults, self.offset + usual @ first, importance, FAULT_PENALTY)
        return np.append(first[:-1], second), first[-1]

    def outcomes(self, weights, bias=0.0):
        """For each example: its best score, and the rank and the score of its loss."""
        scores = self.features @ weights + bias
        order = np.lexsort((-scores, self.cause))
        leads = order[np.unique(self.cause[order], return_index=True)[1]]
        scores, example = scores[leads], self.example[leads]
        best, of_loss = np.full((2, len(self.sort)), -np.inf)
        np.maximum.at(best, example, scores)
        np.maximum.at(of_loss, example, np.where(self.is_loss[leads], scores, -np.inf))
        rank = np.bincount(example, scores > of_loss[example], len(self.sort)) + 1
        return np.array([best, np.where(np.isfinite(of_loss), rank, np.inf), of_loss])

    def threshold(self, best):
        rates = (best[self.sort == sort] for sort in ("ordinary", "clean"))
        return max(np.quantile(each, 1 - ALARM_RATE, method="higher") for each in rates)

    def held_out(self):
        found = np.zeros((3, len(self.fold)))
        for each in range(FOLDS):
            found[:, self.fold == each] = self.outcomes(*self.fit(self.fold != each))[:, self.fold == each]
        return found

    def report(self, best, rank, of_loss):
        alarm = self.threshold(best)
        for sort in IMPORTANCE:
            own = self.sort == sort
            alarmed = share(((best if sort in HARMLESS else of_loss)[own] > alarm).sum(), own.sum())
            first = "" if sort in HARMLESS else f", first three {share((rank[own] <= 3).sum(), own.sum())}"
            yield f"{sort}: alarmed {alarmed}{first}"
        half = np.median(of_loss[self.sort == "dropped"])
        for sort in ("ordinary", "clean"):
            own = best[self.sort == sort]
            yield f"{sort}, if half of the losses alarmed: {share((own > half).sum(), len(own))}"


def write(listed):
    table = Table(listed)
    print(*table.report(*table.held_out()), sep="\n")
    weights = table.fit(np.ones(len(listed)))[0].round(2)
    best, _, of_loss = table.outcomes(weights)
    alarm = round(table.threshold(best) + 0.01, 2)
    error = round(float(np.median(of_loss[(table.sort == "dropped") & (of_loss > alarm)])), 2)
    fitted = {
        "weights": dict(zip(table.names, weights.tolist(), strict=True)),
        "alarm": alarm,
        "error": error,
    }
    WEIGHTS.write_text(json.dumps(fitted, indent=2) + "\n")


def main():
    clones = parser(__doc__).parse_args().clones
    jobs = [(sort, case) for sort in ("dropped", "clean", "ordinary") for case in cases(sort, "development")]
    with ProcessPoolExecutor() as pool:
        found = pool.map(partial(examples, clones), *zip(*jobs, strict=True))
        write([*(each for listed in found for each in listed), *rewrites()])


if __name__ == "__main__":
    main()
