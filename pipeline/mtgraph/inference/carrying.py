"""Translates a message so that it keeps all that must be carried over, whatever the model does.

The model first gets each whole sentence. Its answer is checked, and only a faulty one is repaired
or asked for again in a form that leaves the model less freedom. The last form always holds.
"""

import html
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtgraph.config.settings.base import LanguagePair
from mtgraph.inference import accelerators, masking, repair, run_on, verbatim
from mtgraph.inference.amounts import Amounts, without_digits
from mtgraph.inference.batching import Translation, together
from mtgraph.inference.marks import MARK, Marks, has_words
from mtgraph.inference.masking import Protected, Role
from mtgraph.models.tokenizers import slots, term_markers
from mtgraph.models.tokenizers.slots import Replacement
from mtgraph.text import messages, sentences
from mtgraph.text.glossary import Glossary, Term
from mtgraph.text.messages import Branch, Choice
from mtgraph.text.normalize import normalize_line

_DEEPEST = 24  # pairs within more than these only keep their order
_LIST_OR_HEADING = re.compile(r"(?:(?:[-*+•>]+|#{1,6}|\d{1,3}\)|\[[ x]\]) )+")
_SYNTAX = "{}<>[]|#*`\\"  # which a model must not add to a message that a program will read
_STAND_INS = {Role.OPENING: "(", Role.CLOSING: ")"}
_SAME_SENTENCE = 0.8  # the least similarity of two translations by a model that tags do not upset


class Terminology(NamedTuple):
    glossary: Glossary
    is_followed: bool  # whether the model has learned to follow terms that its source gives


def translate(
    text: str, pair: LanguagePair, terms: Terminology | None = None, within: Branch | None = None
) -> Translation[str]:
    """Translate a line, or a branch of an ICU choice, keeping the space around it."""
    core = text.strip()
    message = messages.read(core, in_plural=bool(within and within.in_plural))
    parts = masking.find(message)
    choices = yield from together(_choice(core, choice, pair, terms) for choice in message.choices)
    for choice, translated in zip(message.choices, choices, strict=True):
        parts = [part for part in parts if not choice.start <= part.start < choice.end]
        parts.append(Protected(choice.start, choice.end, translated))

    marks = Marks()
    marked = normalize_line(slots.replaced(core, _marked(core, parts, marks)))
    marked, accelerator = accelerators.removed(marked)
    syntax = _SYNTAX if parts or within else ""
    if any(part.text.startswith("%") for part in parts):
        syntax += "%"
    result = yield from _Carrier(marks, pair, syntax, terms).text(marked)
    result = accelerators.restored(result, accelerator, sentences.has_word_spaces(pair.trg))
    if (within or choices) and "'" not in marked:
        result = result.replace("'", "’")  # in ICU, an apostrophe quotes the brace after it
    return sentences.with_margins(text, marks.filled(result))


def _marked(text: str, parts: list[Protected], marks: Marks) -> Iterator[Replacement]:
    depth = 0
    for part in sorted(parts, key=lambda part: part.start):
        depth += part.role is Role.OPENING
        role = Role.ORDERED if depth > _DEEPEST else part.role
        depth -= part.role is Role.CLOSING
        letter = _spelled_letter(text, part)
        yield part.start, part.end, letter or marks.new(part.text, role, part.is_break)


def _spelled_letter(text: str, part: Protected) -> str:
    """Return the character of an entity that is part of a word: caf&eacute; or don&#39;t."""
    if not part.text.startswith("&"):
        return ""
    character = html.unescape(part.text)
    before, after = text[part.start - 1 : part.start], text[part.end : part.end + 1]
    is_apostrophe = character in ("'", "’") and before.isalpha() and after.isalpha()
    return character if is_apostrophe or (len(character) == 1 and character.isalpha()) else ""


def _choice(
    text: str, choice: Choice, pair: LanguagePair, terms: Terminology | None
) -> Translation[str]:
    """Translate the branches of a plural or a select, and keep its frame."""
    originals = [text[branch.start : branch.end] for branch in choice.branches]
    results = yield from together(
        map(translate, originals, itertools.repeat(pair), itertools.repeat(terms), choice.branches)
    )
    replacements = [
        (branch.start - choice.start, branch.end - choice.start, result or original)
        for branch, original, result in zip(choice.branches, originals, results, strict=True)
    ]
    return slots.replaced(text[choice.start : choice.end], replacements)


def _overlaps(stretch: Replacement, terms: list[Term]) -> bool:
    return any(term.start < stretch[1] and stretch[0] < term.end for term in terms)


def _has_digits(term: Term) -> bool:
    return any(map(str.isdigit, term.text + term.translation))


class _Carrier:
    """Translates the marked text of one message. Every text that it takes has whole pairs."""

    def __init__(
        self, marks: Marks, pair: LanguagePair, syntax: str, terms: Terminology | None
    ) -> None:
        self._terms = terms
        self._marks = marks
        self._pair = pair
        self._src, self._trg = pair.src, pair.trg
        self._syntax = syntax
        self._amounts = Amounts(pair)

    def text(self, marked: str) -> Translation[str]:
        """Translate any number of sentences, keeping the space around them."""
        if not has_words(marked):
            return slots.replaced(marked, self._amounts.digits(marked))
        return sentences.with_margins(marked, (yield from self._stripped(marked.strip())))

    def _stripped(self, marked: str) -> Translation[str]:
        if prefix := _LIST_OR_HEADING.match(marked):
            return prefix[0] + (yield from self.text(marked[prefix.end() :]))
        outermost = self._marks.outermost(marked)
        if outermost == [(0, len(marked))]:
            inside = yield from self.text(marked[1:-1])
            # Where a model has nothing to say, the source's words are better than an empty link.
            return marked[0] + inside + marked[-1] if has_words(inside) else marked
        if breaks := [(a, b) for a, b in outermost if self._marks.has_break(marked[a:b])]:
            return (yield from self._apart(marked, breaks))

        view = MARK.sub(lambda m: _STAND_INS.get(self._marks.role(m[0]) or Role.FREE, m[0]), marked)
        starts = sentences.starts(view, self._src)
        enclosing = {at: (a, b) for a, b in outermost for at in range(a + 1, b)}
        if between := [start for start in starts if start not in enclosing]:
            results = yield from together(map(self.text, sentences.cut(marked, between)))
            return sentences.join_sentences(results, self._trg)
        if starts:
            return (yield from self._apart(marked, [enclosing[start] for start in starts]))
        return (yield from self._sentence(marked))

    def _apart(self, marked: str, stretches: list[tuple[int, int]]) -> Translation[str]:
        """Translate each stretch, and what lies between them, alone. They keep their order."""
        cuts = sorted({at for stretch in stretches for at in stretch} - {0, len(marked)})
        pieces = sentences.cut(marked, cuts)
        results = yield from together(map(self.text, pieces))
        if not sentences.has_word_spaces(self._trg):
            return "".join(text.strip() if has_words(text) else text for text in results)
        if not sentences.has_word_spaces(self._src):
            for index, (before, after) in enumerate(itertools.pairwise(results[:])):
                is_word = after[:1].isalnum() or MARK.match(after)
                if is_word and before[-1:].strip() and not self._marks.has_break(before + after):
                    results[index] += " "
        return "".join(results)

    def _sentence(self, source: str) -> Translation[str]:
        marks = self._marks
        if wordless := [(a, b) for a, b in marks.pairs(source) if not has_words(source[a:b])]:
            return (yield from self._with_whole_pairs(source, wordless))
        if len(MARK.findall(source)) > len(slots.SLOTS):
            return (yield from self._apart(source, marks.outermost(source)))
        draft = yield from self._draft(source)
        terms = self._terms.glossary.find(source) if self._terms else []
        draft, lost_terms = yield from self._with_terms(source, draft, terms)
        if lost_terms:
            draft, lost_terms = yield from self._with_replaced_terms(
                source, draft, terms, lost_terms
            )
        if lost_terms and self._terms and marks.pairs(source):  # The tags may have upset the model.
            placed = yield from self._with_pairs_in_place(source, draft)
            is_whole = self._amounts.are_kept(source, placed) and not verbatim.lost(
                source, placed, self._pair
            )
            if is_whole and not self._terms.glossary.lost(terms, placed):
                return placed
        if lost_terms:
            return (yield from self._with_masked_terms(source, lost_terms))
        names = verbatim.lost(source, draft, self._pair)
        if lost := [name for name in names if not _overlaps(name, terms)]:
            masked, texts = self._masked(source, lost)
            return (yield from self.text(masked)).translate(texts)
        if not self._amounts.are_kept(source, draft):
            # With its digits masked, a term would no longer be found.
            if with_digits := [term for term in terms if _has_digits(term)]:
                return (yield from self._with_masked_terms(source, with_digits))
            return (yield from self._with_masked_numbers(source, draft))
        if marks.pairs(source):
            return (yield from self._with_pairs_in_place(source, draft))
        is_in_order = marks.ordered(source) == marks.ordered(draft)
        if not is_in_order or repair.has_loose_entity(draft, source, marks):
            return (yield from self._apart(source, marks.outermost(source)))
        return draft

    def _with_terms(
        self, source: str, draft: str, terms: list[Term]
    ) -> Translation[tuple[str, list[Term]]]:
        """Tell a model that can follow terms those that its draft lacks, and take its new draft.

        Also return the terms that are still lacking.
        """
        if not (terms and self._terms):
            return draft, []
        has_markers = len(MARK.findall(source)) <= len(term_markers.FREE_SLOTS)
        room = term_markers.MOST_TERMS if self._terms.is_followed and has_markers else 0
        given: list[Term] = []
        while lost := self._terms.glossary.lost(terms, draft):
            if not (new := [term for term in lost if term not in given][: room - len(given)]):
                break
            given = sorted(given + new)
            draft = yield from self._draft(source, [term[:3] for term in given])
        return draft, lost

    def _with_replaced_terms(
        self, source: str, draft: str, terms: list[Term], lost: list[Term]
    ) -> Translation[tuple[str, list[Term]]]:
        """Put each lost term in place of the model's own word for it, where that can be found.

        That leaves the rest of the sentence whole, also with a model that has never seen a slot.
        Also return the terms that are still lacking.
        """
        assert self._terms
        groups = [
            [t for t in lost if t.accepted == key]
            for key in dict.fromkeys(t.accepted for t in lost)
        ]
        questions = []
        for group in groups:
            without = slots.replaced(source, ((term.start, term.end, "") for term in group))
            questions += [group[0].text, " ".join(MARK.sub("", without).split())]
        answers = yield questions
        result = draft
        for group, alone, without in zip(groups, answers[::2], answers[1::2], strict=True):
            found = repair.renderings(result, alone, without, self._trg)
            # A model may write the word even where the source lacks it. Articles come before it.
            found = found or repair.renderings(result, alone.rpartition(" ")[2], "", self._trg)
            if len(found) <= len(group):
                pairs = zip(found, group, strict=False)
                result = slots.replaced(result, ((*at, term.translation) for at, term in pairs))
        return result, self._terms.glossary.lost(terms, result)

    def _with_masked_terms(self, source: str, terms: list[Term]) -> Translation[str]:
        """Translate with a mark for each term, and put in its translation as a word of its own."""
        masked, texts = self._masked(source, [term[:3] for term in terms])
        result = yield from self.text(masked)
        if sentences.has_word_spaces(self._trg):
            own = "".join(map(chr, texts))
            result = re.sub(rf"(?<=[\w{own}])(?=[{own}])|(?<=[{own}])(?=\w)", " ", result)
        return result.translate(texts)

    def _draft(self, source: str, terms: Sequence[Replacement] = ()) -> Translation[str]:
        """Ask the model. Each single mark comes back once, and a pair's at most once."""
        own = MARK.findall(source)
        to_slots = dict(zip(map(ord, own), slots.SLOTS, strict=False))
        question = source.translate(to_slots)
        if terms:
            question = term_markers.annotated(question, terms, self._pair)
        answer = yield from run_on.translate(question, self._pair)
        answer = term_markers.filled(answer, source, terms)
        answer = slots.filled(MARK.sub("", answer), own)
        answer = repair.without_inventions(answer, source, self._syntax)
        answer = repair.with_dropped_marks(
            re.sub("  +", " ", answer), source, self._marks, self._trg
        )
        return repair.with_source_spacing(answer, source, self._marks)

    def _with_pairs_in_place(self, source: str, draft: str) -> Translation[str]:
        """Keep the model's pairs if they enclose the right words. Otherwise look for those words.

        The right words are those that resemble the translation of the pair alone. As a word alone
        can mean something else, so are any that the rest of the sentence does not account for.
        """
        marks, pairs = self._marks, self._marks.pairs(source)
        originals = [source[start:end] for start, end in pairs]
        alone = yield from together(map(self.text, originals))
        alone = list(map(repair.without_stutter, alone, originals))
        is_sound = marks.are_arranged_alike(source, draft)
        doubtful = repair.unlike_their_own(draft, alone) if is_sound else []
        tags = dict.fromkeys(ord(tag) for pair in alone for tag in (pair[0], pair[-1]))
        untagged_draft = re.sub("  +", " ", draft.translate(tags)).strip()
        moved = self._enclosed(source, untagged_draft, alone) if is_sound else None
        if moved and (doubtful or repair.fits_better(moved, draft, alone)):
            return moved
        if is_sound and not doubtful:
            return draft

        plain = yield from self.text(source.translate(tags))
        if placed := self._enclosed(source, plain, alone):
            return placed
        whole = yield from self._with_whole_pairs(source, pairs, alone)
        outside = slots.replaced(whole, ((*pair, " ") for pair in marks.pairs(whole)))
        is_trusted = is_sound and repair.similarity(untagged_draft, plain) >= _SAME_SENTENCE
        return draft if is_trusted and not repair.any_occurs(doubtful, outside) else whole

    def _enclosed(self, source: str, translation: str, alone: list[str]) -> str | None:
        """Put each pair around the words that resemble its own translation, if there are such."""
        for (start, _), pair in zip(self._marks.pairs(source), alone, strict=True):
            if not (result := repair.enclosed(translation, pair, start / len(source), self._trg)):
                return None
            translation = result
        is_sound = self._marks.are_arranged_alike(source, translation)
        return translation if is_sound and self._amounts.are_present(source, translation) else None

    def _with_whole_pairs(
        self, source: str, pairs: list[tuple[int, int]], alone: list[str] | None = None
    ) -> Translation[str]:
        """Translate each pair alone, and the sentence with a single mark in its place."""
        alone = alone or (yield from together(self.text(source[a:b]) for a, b in pairs))
        roles = [Role.ORDERED if self._marks.ordered(p) else Role.FREE for p in alone]
        singles = [self._marks.new("", role) for role in roles]
        replacements = ((*pair, single) for pair, single in zip(pairs, singles, strict=True))
        result = yield from self.text(slots.replaced(source, replacements))
        return result.translate(dict(zip(map(ord, singles), alone, strict=True)))

    def _with_masked_numbers(self, source: str, draft: str) -> Translation[str]:
        """Translate again with the digits masked, and failing that, around the numbers.

        There a number is written out in digits, so that "million" cannot be mistranslated. Digits
        that the model writes although it sees none are made up, unless the draft has them too:
        then they translate words, such as "twenty".
        """
        masked, texts = self._masked(source, self._amounts.digits(source))
        result = without_digits((yield from self.text(masked)), draft).translate(texts)
        # Digits that touch a term would make another word of it.
        has_terms = not (
            self._terms and self._terms.glossary.lost(self._terms.glossary.find(source), result)
        )
        if has_terms and self._amounts.are_present(source, result):
            return result
        masked, _ = self._masked(source, self._amounts.values(source))
        return without_digits(
            (yield from self._apart(masked, self._marks.outermost(masked))), draft
        )

    def _masked(self, source: str, found: list[Replacement]) -> tuple[str, dict[int, str]]:
        """Mask stretches as these texts. Also return the table that translates the marks back."""
        marked = [(start, end, self._marks.new(text)) for start, end, text in found]
        texts = {ord(mark): text for (*_, mark), (*_, text) in zip(marked, found, strict=True)}
        return slots.replaced(source, marked), texts
