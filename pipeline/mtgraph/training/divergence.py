"""How training and tuning say that they have gone astray."""


class DivergedError(Exception):
    """The model's numbers are no longer finite."""

    def __init__(self, update: int) -> None:
        super().__init__(update)
        self.update = update  # the first one that is known to have gone wrong
