"""Finds a config's language among those of a provider whose whole list is known."""

from collections.abc import Collection

from mtgraph.errors import DataError
from mtgraph.text import languages


def code_for(language: str, codes: Collection[str], provider: str) -> str:
    """Returns the provider's code. If none clearly serves, the error names those that might."""
    try:
        if code := languages.choose(language, codes):
            return code
    except languages.AmbiguousError as error:
        raise DataError(f"in {provider}, {error}") from None
    related = languages.relatives(language, codes)
    # Such as `acm_Arab` for `acm`. With no usual script, there is none to contradict.
    own = [code for code in related if str(languages.canonical(code)).startswith(f"{language}_")]
    if len(own) == 1 and not languages.script(language):
        return own[0]
    if not related:
        raise DataError(f"{provider} has no {language}")
    raise DataError(
        f"{provider} has no {language} as such, but it has {', '.join(related)}; "
        "name the one that you want in the config's src or trg"
    )
