"""Stand-in models for documents, and what other parsers than mtgraph's find in the results."""

import re
from collections import Counter

import html5lib
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from mtgraph.documents.base import Job
from mtgraph.inference.texts import Translated

_TAG = r"</?g\d+>|<x\d+/>"
_KEPT = {"code", "kbd", "pre", "samp", "tt", "var", "math"}
_NEVER = {"script", "style", "textarea", "svg"}
_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(footnote_plugin, inline=False, move_to_end=False)
    .use(front_matter_plugin)
    .use(tasklists_plugin)
)
_MARKDOWN.add_render_rule("footnote_ref", lambda _, t, i, *a: f"<img id={t[i].meta['label']}>")
_MARKDOWN.add_render_rule("footnote_reference_open", lambda *_: "<aside>")
_MARKDOWN.add_render_rule("footnote_reference_close", lambda *_: "</aside>")


class Model:
    """Answers with a function of each text, and remembers the texts."""

    def __init__(self, answer, src="en", trg="de", origin="machine"):
        self.src, self.trg, self.asked = src, trg, []
        self._answer, self._origin = answer, origin

    def translated(self, texts):
        self.asked += texts
        return [Translated(self._answer(text), self._origin) for text in texts]


def translated(module, text, answer, name="file", **options):
    """Return the result as the same type as the text, and the job."""
    job = Job(Model(answer, **options), name)
    if isinstance(text, bytes):
        return module.translate(text, job), job
    return module.translate(text.encode(), job).decode(), job


def asked(module, text, **options):
    return translated(module, text, str, **options)[1].translator.asked


def shouting(text):
    """Put ASCII letters in upper case, which shows what went through the model."""
    return re.sub(f"({_TAG})|[a-z]+", lambda match: match[1] or match[0].upper(), text)


def reversing(text):
    """Reverse the words and the tags, of which each pair still encloses its own words."""
    tokens = re.findall(rf"{_TAG}|\s+|[^\s<]+|<", text)[::-1]
    return re.sub(r"<(/?)(g\d+)>", lambda m: f"<{'' if m[1] else '/'}{m[2]}>", "".join(tokens))


def adding(signs, random):
    """Return a model that puts some of these signs at the ends of a text, and beside its tags."""

    def answer(text):
        return re.sub(rf"^|$|(?={_TAG})|(?<=>)| ", lambda m: m[0] + random.choice(signs), text)

    return answer


def rendered(markdown):
    return _MARKDOWN.render(markdown.removeprefix("\ufeff"))


class Page:
    """What a browser makes of HTML, apart from the review mark and the root's language."""

    def __init__(self, html):
        self.elements = Counter()  # each by its path, with the attributes on the way
        self.kept = Counter()  # text that must not be translated
        self._prose = []
        root = html5lib.parse(html, namespaceHTMLElements=False)
        root.attrib = {name: value for name, value in root.items() if "lang" not in name}
        self._read(root, (), True, False)
        self.prose = " ".join("".join(self._prose).split())

    @property
    def structure(self):
        return self.elements, self.kept

    def _read(self, element, path, translates, never):
        if not isinstance(element.tag, str):
            if "Machine translation" not in element.text:
                self.kept[path, element.text] += 1
            return
        name, attributes = element.tag.rpartition("}")[2], dict(element.items())
        if name == "img":  # in Markdown, its text is translated
            self._prose.append(attributes.pop("alt", ""))
        path += ((name, *sorted(attributes.items())),)
        self.elements[path] += 1
        says = (
            "no" if "notranslate" in element.get("class", "").split() else element.get("translate")
        )
        never = never or name in _NEVER
        translates = says != "no" if says else translates and name not in _KEPT
        for child, text in [(None, element.text), *((child, child.tail) for child in element)]:
            if child is not None:
                self._read(child, path, translates, never)
            if translates and not never:
                self._prose.append(text or "")
            elif text and text.strip():
                self.kept[path, text.rstrip()] += 1
