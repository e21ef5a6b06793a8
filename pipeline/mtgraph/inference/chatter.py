"""Tells a chat model's bare translation from its refusals, its reasoning and its remarks.

A phrase counts against a reply only if the source cannot account for it, since people also say
"I am sorry, I cannot help you". Models remark in English, or else in the target language.
"""

import re
import unicodedata
from typing import Literal

Reason = Literal["empty", "reasoning", "refusal", "chatter"]


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


# Qwen3 writes this when its reasoning is turned off.
_EMPTY_THOUGHT = _pattern(r"\A\s*<think>\s*</think>")
_THOUGHT = _pattern(r"</?(think|thinking|thought|reasoning)>", r"\[/?THINK\]", r"<\|channel\|>")
_MARKUP = _pattern("```", r"\*\*", r"<\|\w+\|>", "<(start|end)_of_turn>")
_DAMAGE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd]")
# The stems of "translate" in some sixty languages.
_TRANSLATING = (
    "translat|übersetz|vertaal|vertal|overs[æea]t|övers[äa]t|þýð|tradu[cziïíjst]|traḍ|itzul|"
    "tłumacz|p[řr]ekl[aá]d|p[řr]elo[žz]|pr(ij)?ev[oe]d|fordít|kään[nt][öä]|tõl[kg]|tulko|vertim|"
    "išvers|çevir|tercüme|tərcümə|terjemah|tafsiri|përkth|cyfieith|aistri|bản dịch|μεταφρ|μετάφρ|"
    "перев[оеё][дс]|перекла|прев[ое]д|аудар|თარგმ|թարգման|ترجم|תרג[וםמ]|अनुवाद|অনুবাদ|"
    "மொழிபெயர்|అనువాద|แปล|[译譯]|[翻英和]訳|訳文|번역"
)
_OF_TRANSLATING = _pattern(_TRANSLATING)
# A source with one of these may well be translated with the word "translate".
_LIKE_TRANSLATING = _pattern(_TRANSLATING, "interpret|dolmetsch|subtitl|untertitel")
_COLON = re.compile(r"[:：](?!\d|//)")
_LABEL = re.compile(r"\A\W*(?P<label>[^:：]{1,120})[:：](?!\d|//)")
_ENGLISH_LEAD_IN = _pattern(
    r"\A(sure|certainly|of course|okay|ok|absolutely)\W+here\b",
    r"\Ahere(['’]s| is| are| you go| it is)\b",
    r"\A(answer|output|result|response|text|target|assistant)\Z",
)
_NOTE = _pattern(
    r"(?:[(\[（*]|[.!?。]\s+)\s*(note|explanation|literally|lit\.|alternatively)\s*[:,]"
)
_ASIDE = re.compile(r"[(\[（][^()\[\]（）]*[)\]）]\W*\Z")
_ENGLISH_REMARK = _pattern(
    r"\btranslat(es|ed) (to|as|into|from)\b",
    r"\b(the|this|a|my) (\w+ )?translation (of|for|is|would)\b",
)
_ENGLISH_OFFER = _pattern(r"\b(let me know if|hope (this|that) helps|feel free to ask)\b")
_CANNOT = r"\bI(['’]m| am)? (can ?not|can['’]t|won['’]t|will not|unable to|not able to)"
# What hardly anyone but an assistant says, and what anyone may say, but only in English.
_ASSISTANTS_REFUSAL = _pattern(
    r"\bas an? (AI|artificial intelligence|(large )?language model)\b[^.]*\bI\b",
    rf"{_CANNOT} (assist|comply) with (that|this)\b",
    rf"{_CANNOT} (help( you)? with|fulfill?|process|complete) (that|this|your) request",
    rf"{_CANNOT} (provide|generate|create|produce) [^.]*\b(content|information|guidance)\b",
    r"\A(I['’]m sorry|I apologi[sz]e|Sorry), but I (can ?not|can['’]t) help with that\.",
)
_ENGLISH_REFUSAL = _pattern(
    rf"{_CANNOT} \w+", r"\AI(['’]m| am) (sorry|afraid)\b", r"\AI apologi[sz]e\b"
)
_DECLINING = _pattern(
    _CANNOT,
    r"\b(sorry|please provide|tut mir leid|leider|kann ich nicht|ich kann\b.*\bnicht|désolée?)\b",
    r"\b(ne peux pas|lo siento|no puedo|desculpe|não posso|mi dispiace|non posso)\b",
    r"\bik kan\b.*\bniet\b",
    "nie mogę|не могу|не можу|извините|抱歉|无法|無法|不能|申し訳|できません|죄송|수 없",
)
_QUOTES = '"“”„«»「」『』'
_QUOTED = re.compile(f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]")
_ANY_QUOTE = re.compile(f"[{_QUOTES}‘‚‹›]|(?<!\\w)'")
_LENGTH_RATIO, _LENGTH_MARGIN = 2.5, 30


def judged(reply: str, source: str, trg: str, labels: list[str]) -> tuple[str, Reason | None]:
    """Return the translation in a reply, or an empty text and why the reply is dropped.

    `labels` are the languages' names, with which a model may head its reply.
    """
    text = (reply if _THOUGHT.search(source) else _EMPTY_THOUGHT.sub("", reply)).strip()
    if reason := _reason(text, source, trg.partition("_")[0] == "en", labels):
        return "", reason
    if (quoted := _QUOTED.fullmatch(text)) and not _ANY_QUOTE.search(source):
        text = quoted[1].strip()
    return (text, None) if text else ("", "empty")


def _reason(text: str, source: str, into_english: bool, labels: list[str]) -> Reason | None:
    def adds(pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(text)) and not pattern.search(source)

    if adds(_THOUGHT):
        return "reasoning"
    adds_translating = bool(_OF_TRANSLATING.search(text)) and not _LIKE_TRANSLATING.search(source)
    if adds(_ASSISTANTS_REFUSAL) or (adds_translating and _DECLINING.search(text)):
        return "refusal"
    # In another language, these words are a refusal unless they are a quotation of the source.
    if not into_english and _ENGLISH_REFUSAL.search(text) and not _quotes(text, source):
        return "refusal"

    label = found["label"].strip(" *") if (found := _LABEL.match(text)) else ""
    adds_label = len(_COLON.findall(text)) > len(_COLON.findall(source))
    aside = found[0] if (found := _ASIDE.search(text)) else ""
    signs = [
        len(text.splitlines()) > len(source.splitlines()) or "\n" in text or "\r" in text,
        adds(_MARKUP) or adds(_DAMAGE),
        adds_translating and _OF_TRANSLATING.search(label + aside),
        adds_translating and _ENGLISH_REMARK.search(text),
        adds_label and _OF_TRANSLATING.search(label),
        adds_label and label.removeprefix("In ").casefold() in map(str.casefold, labels),
        adds_label and _ENGLISH_LEAD_IN.search(label),
        adds(_NOTE) and (adds_label or not into_english),
        adds(_ENGLISH_OFFER) and not into_english,
        _length(text) > _LENGTH_RATIO * _length(source) + _LENGTH_MARGIN,
    ]
    return "chatter" if any(signs) else None


def _quotes(text: str, source: str) -> bool:
    return all(found[0] in source for found in _ENGLISH_REFUSAL.finditer(text))


def _length(text: str) -> int:
    """A Chinese, Japanese or Korean character says about as much as three letters."""
    return sum(3 if unicodedata.east_asian_width(char) == "W" else 1 for char in text)
