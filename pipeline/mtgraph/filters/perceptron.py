"""A classifier with one small hidden layer beside a linear one, fitted by L-BFGS."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mtgraph.filters.lexicon import Floats
from mtgraph.filters.logistic import sigmoid

_HIDDEN_UNITS = 12
_ITERATIONS = 100
_RIDGE = 3.0

_Singles = NDArray[np.float32]


@dataclass(frozen=True)
class Perceptron:
    """Without hidden units, it is logistic regression."""

    linear: Floats  # a weight for each feature, and the intercept last
    hidden: Floats  # such a column for each hidden unit
    output: Floats  # a weight for each hidden unit

    def predict(self, features: Floats) -> Floats:
        """Returns probabilities. Columns beyond those that it was trained on are ignored."""
        known = features[:, : len(self.linear) - 1]
        units = np.tanh(known @ self.hidden[:-1] + self.hidden[-1])
        return sigmoid(known @ self.linear[:-1] + self.linear[-1] + units @ self.output)


def fit(features: Floats, labels: Floats, weights: Floats, seed: int) -> Perceptron:
    from scipy.optimize import minimize  # Scoring does without its half a second.

    mean, spread = features.mean(axis=0), features.std(axis=0)
    spread[spread < 1e-6] = np.inf  # A feature that never varied gets no weight.
    design = np.column_stack([(features - mean) / spread, np.ones(len(features))]).astype("f4")
    targets, shares, width = labels.astype("f4"), weights.astype("f4"), design.shape[1]

    def unpacked(parameters: Floats) -> tuple[_Singles, _Singles, _Singles]:
        linear, output, hidden = np.split(parameters.astype("f4"), [width, width + _HIDDEN_UNITS])
        return linear, output, hidden.reshape(width, _HIDDEN_UNITS)

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        linear, output, hidden = unpacked(parameters)
        units = np.tanh(design @ hidden)
        logits = design @ linear + units @ output
        loss = np.sum(shares * (np.logaddexp(0, logits) - targets * logits), dtype=np.float64)
        errors = shares * (sigmoid(logits) - targets)
        of_hidden = design.T @ ((1 - units**2) * errors[:, None]) * output
        gradient = np.concatenate([errors @ design, errors @ units, of_hidden.ravel()])
        return float(loss + _RIDGE / 2 * parameters @ parameters), gradient + _RIDGE * parameters

    def for_raw_features(layer: _Singles) -> Floats:
        slopes = layer[:-1] / spread[:, None]
        return np.vstack([slopes, layer[-1] - mean @ slopes])

    start = np.random.default_rng(seed).normal(0, 0.1, width + (width + 1) * _HIDDEN_UNITS)
    options = {"maxiter": _ITERATIONS}
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x
    linear, output, hidden = unpacked(best)
    return Perceptron(
        for_raw_features(linear[:, None])[:, 0], for_raw_features(hidden), output.astype(np.float64)
    )
