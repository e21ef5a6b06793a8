"""One direction of the HMM alignment model (Vogel et al., 1996), over a batch of pairs.

Each observed word is emitted by a word of the other side, or by none (Och and Ney, 2003). The next
word's position depends on the last one's by the width of the jump alone.

Shapes: B pairs, O observed positions, S states. State 0 is the start, and emits nothing.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

UNALIGNED_CHANCE = 0.2
_WIDEST_JUMP = 8  # Wider jumps in one direction all have the same weight.
_UNIFORM_SHARE = 0.1  # of the jumps' weights, which keeps a rare order of words within reach


class Jumps:
    """The weight of each width of jump, and the expected counts from which it is learned anew."""

    def __init__(self) -> None:
        self._weights = 1 / (1 + np.abs(np.arange(-_WIDEST_JUMP, _WIDEST_JUMP + 1) - 1.0))
        self._counts = np.ones_like(self._weights)
        self._expected = np.ones_like(self._weights)  # had the words said nothing about the jumps

    def matrix(self, states: int) -> Floats:
        """Return (S, S): the weight of the jump from each state to each state."""
        return np.asarray(self._weights[_widths(states)], np.float32)

    def count(self, counts: Floats, expected: Floats) -> None:
        widths = _widths(len(counts)).ravel()
        self._counts += np.bincount(widths, counts.ravel(), len(self._weights))
        self._expected += np.bincount(widths, expected.ravel(), len(self._weights))

    def update(self) -> None:
        weights = self._weights * self._counts / self._expected
        self._weights = weights / weights.sum() + _UNIFORM_SHARE / len(weights)
        self._counts[:] = self._expected[:] = 1


def posteriors(emitted: Floats, unaligned: Floats, is_state: Floats, jumps: Jumps) -> Floats:
    """Return (O, B, S): the probability that each state emits each word. Count the jumps.

    `emitted` is (O, B, S), and 0 at the padding of either side. `unaligned` is (O, B), the
    likelihood of a word that no state emits, and must be positive. `is_state` is (B, S).
    """
    steps, pairs, states = emitted.shape
    weights = jumps.matrix(states)
    backwards = np.ascontiguousarray(weights.T)
    to_chance = (1 - UNALIGNED_CHANCE) / (is_state @ backwards)
    staying = UNALIGNED_CHANCE * unaligned[:, :, None]  # an unaligned word keeps the position

    leaving, arriving = np.empty_like(emitted), np.empty_like(emitted)
    scales = np.empty_like(staying)
    forward = np.zeros((pairs, states), np.float32)
    forward[:, 0] = 1
    for step in range(steps):
        np.multiply(forward, to_chance, out=leaving[step])
        np.multiply(leaving[step] @ weights, emitted[step], out=arriving[step])
        forward = forward * staying[step] + arriving[step]
        scales[step, :, 0] = 1 / np.einsum("bs->b", forward)
        forward *= scales[step]

    backward = np.ones_like(forward)
    counts, departures = np.zeros_like(weights), np.zeros_like(forward)
    for step in reversed(range(steps)):
        backward *= scales[step]
        arriving[step] *= backward
        onward = emitted[step] * backward
        counts += leaving[step].T @ onward
        reached = onward @ backwards
        departures += leaving[step] * reached
        backward = backward * staying[step] + reached * to_chance
    expected = (departures * to_chance / (1 - UNALIGNED_CHANCE)).T @ is_state
    jumps.count(counts * weights, expected * weights)
    return arriving


def _widths(states: int) -> NDArray[np.int64]:
    positions = np.arange(states)
    widths: NDArray[np.int64] = np.clip(positions - positions[:, None], -_WIDEST_JUMP, _WIDEST_JUMP)
    return widths + _WIDEST_JUMP
