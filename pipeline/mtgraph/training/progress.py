import msgspec

from mtgraph.training.data.batches import DataPosition

# A `step`, and what was measured there. With `float` alone, step 7 would be resumed as 7.0.
Point = dict[str, int | float]


class Progress(msgspec.Struct):
    """The state of a training run. A checkpoint holds this and the tensors."""

    place: DataPosition = DataPosition()
    updates: int = 0
    tokens: int = 0
    seconds: float = 0.0
    recent_loss: float = 0.0  # summed, since the last point of the curve
    recent_tokens: int = 0
    curve: list[Point] = []
    validated_at: int = 0
    best: Point = {}
    stale: int = 0  # validations since the best
    ended_by: str | None = None
