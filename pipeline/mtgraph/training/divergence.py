class DivergedError(Exception):
    """The model's loss, gradients or weights are no longer finite."""

    def __init__(self, update: int) -> None:
        super().__init__(update)
        self.update = update  # the first one that is known to have gone wrong
