"""Logistic regression by Newton's method."""

import numpy as np

from mtgraph.filters.lexicon import Floats

_ITERATIONS = 25
_RIDGE = 1.0
_NEGLIGIBLE_STEP = 0.01


def fit(features: Floats, labels: Floats, weights: Floats) -> Floats:
    """Returns the coefficients, with the intercept last."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    design = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    ridge = _RIDGE * np.eye(design.shape[1])
    coefficients = np.zeros(design.shape[1])
    for _ in range(_ITERATIONS):
        predicted = sigmoid(design @ coefficients)
        gradient = design.T @ (weights * (predicted - labels)) + ridge @ coefficients
        hessian = (design.T * (weights * predicted * (1 - predicted))) @ design + ridge
        step = np.linalg.solve(hessian, gradient)
        coefficients -= step / max(1.0, np.linalg.norm(step) / 4)  # a full step can overshoot
        if np.linalg.norm(step) < _NEGLIGIBLE_STEP:
            break
    slopes = coefficients[:-1] / spread
    return np.append(slopes, coefficients[-1] - slopes @ mean)


def predict(coefficients: Floats, features: Floats) -> Floats:
    return sigmoid(features @ coefficients[:-1] + float(coefficients[-1]))


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = (1 + np.tanh(logits / 2)) / 2
    return probabilities
