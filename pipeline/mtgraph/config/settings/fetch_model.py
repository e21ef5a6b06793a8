from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    folder: str  # the output's name
    address: str | None  # a URL or a name on the Hub; none for files among the inputs
    revision: str | None = None
    sha256: str | None = None
    src: str = ""  # empty for a model that serves any language pair
    trg: str = ""
    prefix: str | None = None
    src_token: str | None = None
    trg_token: str | None = None
    vocabulary: list[str] = []  # URLs, where a Marian model's is not beside it
    needs_pair: bool | None = None  # whether a model of another language pair is an error
