from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    address: str | None  # on the Hub; none for a folder among the inputs
    revision: str | None
    pickled: bool  # as COMET's are, which only their toolchain opens
