"""How training and tuning say that they have gone astray."""


class DivergedError(Exception):
    """The model's numbers are no longer finite."""
