from mtgraph.config.settings import dataset


class Settings(dataset.Settings, frozen=True, kw_only=True):
    language: str  # `src` or `trg`, which stay as the config has them for reading parallel files
    max_sentences: int
    min_document_score: float | None  # if the provider scores its documents
