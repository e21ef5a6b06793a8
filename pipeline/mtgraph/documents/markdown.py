"""Translates the prose of a Markdown document, and leaves every other byte as it is."""

from collections.abc import Iterator

from markdown_it.token import Token

from mtgraph.documents import html, markdown_reader, markdown_writer, prose
from mtgraph.documents.base import Job
from mtgraph.documents.markdown_reader import Block, Document, Form
from mtgraph.documents.markdown_writer import Part
from mtgraph.documents.passages import Passage, UnusableError
from mtgraph.models.tokenizers.slots import Replacement, replaced

_MOST_MIB = 2
_MARK_TOKEN = ("html_block", "", False)


def translate(content: bytes, job: Job) -> bytes:
    """Return the translated document, which has the same blocks and inline markup."""
    source = prose.Source(content, job, _MOST_MIB)
    document = Document(source)
    blocks = list(document.blocks())
    passages = [passage for block in blocks for passage in block.passages]
    for passage in passages:
        source.check_length(passage.start, len(passage.text))
    results = job.translated([passage.text for passage in passages])
    translations = {own: result.text for own, result in zip(passages, results, strict=True)}
    causes: dict[Passage, str] = {}
    changes = [
        change
        for block in blocks
        for change in _changes(document, block, translations, causes, source.line_end)
    ]
    failures = {index: causes[own] for index, own in enumerate(passages) if own in causes}
    by_machine = source.count((passage.start for passage in passages), results, failures)
    if not changes:
        return content
    text = replaced(source.text, changes)
    structure = _structure(document.tokens)
    if by_machine and prose.REVIEW_MARK not in text:
        at_end = _marked_at_end(text, source.line_end)
        if _structure(markdown_reader.block_tokens(at_end, {})) == [*structure, _MARK_TOKEN]:
            return source.encoded(at_end)
        text = _marked_at_start(text, source.line_end)  # it ends within a fence or a comment
        structure.insert(0, _MARK_TOKEN)
    if _structure(markdown_reader.block_tokens(text, {})) != structure:
        raise job.error(None, "translating it would change its blocks; look for stray HTML in it")
    return source.encoded(text)


def _changes(
    document: Document,
    block: Block,
    translations: dict[Passage, str],
    causes: dict[Passage, str],
    line_end: str,
) -> Iterator[Replacement]:
    """Yield the changes to a block, and note the cause for each passage that has to stay."""
    restored: dict[Passage, list[Part]] = {}
    for passage in block.passages:
        try:
            if block.form is Form.HTML:
                yield from html.replacements(document.text, passage, translations[passage])
            elif parts := passage.restored(translations[passage]):
                restored[passage] = parts
        except UnusableError as error:
            causes[passage] = str(error)
    if restored:
        try:
            text = markdown_writer.written(document, block, restored, line_end)
        except UnusableError as error:
            causes.update(dict.fromkeys(restored, str(error)))
        else:
            yield block.start, block.end, text


def _structure(tokens: list[Token]) -> list[tuple[str, str, bool]]:
    return [(token.type, token.markup, token.hidden) for token in tokens]


def _marked_at_end(text: str, line_end: str) -> str:
    """Site generators take a page's title from its first block, so the mark is not put there."""
    last_line_end = "" if text.endswith(("\n", "\r")) else line_end
    return text + last_line_end + line_end + prose.REVIEW_MARK + line_end


def _marked_at_start(text: str, line_end: str) -> str:
    at = prose.line_starts(text)[markdown_reader.front_matter_lines(text)]
    return text[:at] + prose.REVIEW_MARK + line_end * 2 + text[at:]
