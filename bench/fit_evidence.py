#!/usr/bin/env python3
"""Fits the constants of verify/evidence.c, on rendered scenes and BSDS500's photographs alone.

The network is run on each trial, and records the cues of every match that it weighs. A logistic fit
then raises each trial's best right match, and lowers its best wrong one. DATA holds
pictures/backgrounds.zip.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

import dendex
import numpy as np
import pandas as pd
import tabletop
from evidence_trials import Trial, trials_of
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from still_life import SOLIDS, Studio
from tabletop import Floats

FOR = ["runs", "lines", "occlusions", "lead"]
AGAINST = ["flatness", "residual", "coarseness", "nearness", "lost", "lopsided", "loose"]
AGAINST += ["overshoots", "displaced", "crossed", "repeats", "lag"]
CUES = FOR + AGAINST
POSE = ["tx", "ty", "tz", "rx", "ry", "rz"]
LOOK_ALIKES = ["stretched", "other solid"]
NO_SOLID = ["flat", "photograph", "pattern"]


def errors_of(trial: Trial, poses: Floats, renumberings: list[list[int]]) -> Floats:
    """How far the vertices are from their true places. A pose is right up to 1."""
    if trial.pose is None or trial.true_camera is None:
        return np.full(len(poses), np.inf)
    points = SOLIDS[trial.sought].points
    wanted = tabletop.project(tabletop.place(points, trial.pose), trial.true_camera)
    found = [tabletop.project(tabletop.place(points, pose), trial.camera) for pose in poses]
    apart = [np.linalg.norm(each[renumberings] - wanted, axis=2).mean(1).min() for each in found]
    allowed = 5 if trial.kind == "tabletop" else max(2.5, 0.035 * np.ptp(wanted, axis=0).max())
    return np.asarray(np.divide(apart, allowed))


def network(names: Iterable[str], folder: Path) -> dendex.Network:
    """It detects nothing, so no search stops early."""
    net = dendex.Network(dendex.example("photographs"), verify={"false_alarms": 0})
    return net.expose([SOLIDS[name].write(folder / f"{name}.obj") for name in names])


def weighed(net: dendex.Network, trial: Trial) -> pd.DataFrame:
    return net.record(trial.image, "projections", search=True, camera=trial.camera)["projections"]


def gather(trials: list[Trial], folder: Path) -> pd.DataFrame:
    """Every match that is weighed, when each solid is learned alone."""
    matches = []
    for name, mesh in SOLIDS.items():
        net, renumberings = network([name], folder), tabletop.symmetries(mesh.points)
        for number, trial in enumerate(trials):
            if trial.sought == name:
                own = weighed(net, trial)
                errors = errors_of(trial, own[POSE].to_numpy(copy=True), renumberings)
                matches.append(own[CUES].assign(trial=number, kind=trial.kind, error=errors))
    return pd.concat(matches, ignore_index=True)


def gather_together(trials: list[Trial], folder: Path) -> list[pd.DataFrame]:
    """Those of each image that has no solid, when all the solids are learned."""
    net = network(SOLIDS, folder)
    by_image = {trial.image: trial for trial in trials if trial.kind in NO_SOLID}
    return [weighed(net, trial)[CUES] for trial in by_image.values()]


def odds_of(weights: Floats, matches: pd.DataFrame) -> Floats:
    """The log odds against clutter, and against a look-alike."""
    return np.asarray(matches[CUES].to_numpy() @ weights[:, :-1].T + weights[:, -1])


def evidence_of(weights: Floats, matches: pd.DataFrame) -> Floats:
    return np.asarray(-logsumexp(-odds_of(weights, matches), axis=1))


def fit(matches: pd.DataFrame) -> Floats:
    """Two rows of weights, each ending with an offset. No cue may change its side."""
    sure = matches[(matches["error"] <= 1) | (matches["error"] > 2.5)]
    sure = sure.assign(bag=2 * sure["trial"] + (sure["error"] <= 1)).sort_values("bag")
    _, starts, bag_of = np.unique(sure["bag"], return_index=True, return_inverse=True)
    right, kind = sure["bag"].to_numpy()[starts] % 2 == 1, sure["kind"].to_numpy()[starts]
    # The patterns are few, but a square in thick outline is the hardest of all to tell from a box.
    plainly_wrong = np.isin(kind, [*NO_SOLID, "part"])
    costs = np.select(
        [
            kind == "pattern",
            plainly_wrong,
            np.isin(kind, LOOK_ALIKES),
            right & (kind == "tabletop"),
        ],
        [150, 10, 3, 2],
        1,
    )
    # Some views of a solid and of its look-alike are the same, and must not sway the fit.
    doubts, signs = np.where(plainly_wrong, 1e-4, 0.01), np.where(right, 1, -1)
    mean, spread = sure[CUES].mean().to_numpy(), sure[CUES].std().to_numpy()
    cues = np.c_[(sure[CUES].to_numpy() - mean) / spread, np.ones(len(sure))]
    ridge = np.r_[np.full(len(CUES), 1.0), 0]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(2, -1)
        sums = cues @ weights.T
        evidence = -np.logaddexp(-sums[:, 0], -sums[:, 1])
        best = np.logaddexp.reduceat(2 * evidence, starts) / 2
        chance = expit(signs * best)
        likelihood = doubts + (1 - doubts) * chance
        slope = -costs * (1 - doubts) * chance * (1 - chance) * signs / likelihood
        shares = np.exp(2 * (evidence - best[bag_of]))[:, None] * np.exp(evidence[:, None] - sums)
        gradient = (slope[bag_of, None] * shares).T @ cues + 2 * ridge * weights
        return (ridge * weights**2).sum() - costs @ np.log(likelihood), gradient.ravel()

    start = np.zeros((2, len(CUES) + 1))
    start[0, [CUES.index("runs"), CUES.index("flatness")]] = 1, -1
    start[1, [CUES.index("overshoots"), CUES.index("lag")]] = -1, -1
    sides = [(0, None)] * len(FOR) + [(None, 0)] * len(AGAINST) + [(None, None)]
    weights = minimize(loss, start.ravel(), jac=True, bounds=sides * 2).x.reshape(2, -1)
    offsets = weights[:, -1] - weights[:, :-1] @ (mean / spread)
    return np.column_stack([weights[:, :-1] / spread, offsets])


def rungs_of(best: Floats) -> list[float]:
    """The evidence at 1, 0.1, 0.01 and 0.001 false alarms. An exponential tail gives the last.

    A promised rate is a bound, so each rung allows for two standard errors of this sample.
    """
    rates = np.array([1, 0.1, 0.01])
    rungs = np.quantile(best, np.exp(2 * np.sqrt(rates / len(best)) - rates)).tolist()
    return [*rungs, rungs[-1] + np.log(10) * np.mean(best[best > rungs[-1]] - rungs[-1])]


def growth_of(best: Floats, rungs: list[float]) -> float:
    """The power of the number of solids at which, with all learned, 1% of images give a match.

    It allows for one standard error of this sample.
    """
    level = np.quantile(best, 0.99 + np.sqrt(0.01 / len(best)))
    decades = (level - rungs[2]) / (rungs[3] - rungs[2])
    return float(decades / np.log10(len(SOLIDS)))


def look_alike_tail(best: Floats) -> tuple[float, float]:
    """The log odds that 4% of look-alikes exceed, and by how much they do on average."""
    start = float(np.quantile(best, 0.96))
    return start, float(np.mean(best[best > start] - start))


def constants(matches: pd.DataFrame, kinds: pd.Series, together: list[pd.DataFrame]) -> str:
    """`kinds` has each trial's kind, by its number."""
    weights = fit(matches)
    odds, evidence = odds_of(weights, matches), evidence_of(weights, matches)

    def best_of(values: Floats, among: list[str]) -> Floats:
        best = pd.Series(values).groupby(matches["trial"].to_numpy()).max()
        return best.reindex(kinds.index[kinds.isin(among)], fill_value=-np.inf).to_numpy().clip(-99)

    rungs = rungs_of(best_of(evidence, NO_SOLID))
    growth = growth_of(
        np.array([evidence_of(weights, e).max(initial=-99) for e in together]), rungs
    )
    unlike_clutter = np.where(evidence > rungs[2], odds[:, 1], -np.inf)
    start, scale = look_alike_tail(best_of(unlike_clutter, LOOK_ALIKES))
    lines = ["static const Odds ODDS[] = {"]
    for *own, offset in weights:
        members = ", ".join(f".{cue} = {w:.3g}" for cue, w in zip(CUES, own, strict=True) if w)
        lines.append(f"{{{offset:.2f}, {{{members}}}}},")
    lines += ["};", "// The evidence at which chance gives 1, 0.1, 0.01 and 0.001 matches."]
    lines += [f"static const double RUNGS[] = {{{', '.join(f'{rung:.2f}' for rung in rungs)}}};"]
    lines += ["// Those matches grow as this power of the number of solids."]
    lines += [f"static const double GROWTH = {growth:.2f};"]
    lines += ["// Of look-alikes, 4% have greater odds than the start."]
    lines += [
        f"static const double LOOK_ALIKE_START = {start:.2f}, LOOK_ALIKE_SCALE = {scale:.2f};"
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scenes", type=int, default=6000)
    options = parser.parse_args()
    studio = Studio(options.data / "pictures" / "backgrounds.zip")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trials = [
            each for seed in range(options.scenes) for each in trials_of(studio, seed, folder)
        ]
        kinds = pd.Series([each.kind for each in trials])
        print(constants(gather(trials, folder), kinds, gather_together(trials, folder)))


if __name__ == "__main__":
    main()
