from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    address: str | None  # a URL or a name on the Hub; none for files among the inputs
    revision: str | None
    sha256: str | None
    prefix: str | None
    src_token: str | None
    trg_token: str | None
    vocabulary: list[str]  # URLs, where a Marian model's is not beside it
