"""Reduces a module's top-level statements to what they do, and lists the names that they use.

Comments, docstrings, layout, most annotations and the wording of messages are left out. Whatever
is not recognised here is kept, so a gap costs a rerun and never gives a stale result.
"""

import ast
import builtins
import functools
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Functions and decorators that only return something. Constructors are taken to do the same.
_WITHOUT_EFFECTS = frozenset(dir(builtins)) - {"eval", "exec", "next", "open", "setattr"} | {
    *("abstractmethod", "cache", "cached_property", "contextmanager", "dataclass", "field"),
    *("lru_cache", "no_grad", "escape", "fromkeys", "items", "join", "maketrans", "split"),
    "with_name",
}
_UNHASHED_FIELDS = ("ctx", "kind", "type_comment")

Message = Literal["error", "note"] | None


@dataclass(eq=False)
class Statement:
    """One top-level statement, or one name of a top-level import."""

    name: str | None = None  # that it defines
    is_import: bool = False
    has_effect: bool = False  # on import, even if nothing uses its name
    tokens: list[str] = field(default_factory=list)
    uses: set[str] = field(default_factory=set)  # dotted names
    field_types: set[str] = field(default_factory=set)  # msgspec builds these from annotations
    signature_types: set[str] = field(default_factory=set)
    imports: list[tuple[str, str]] = field(default_factory=list)  # each name, and what it means
    loads: list[str] = field(default_factory=list)  # the modules that those imports may load
    data_files: list[str] = field(default_factory=list)
    defaults: "Statement | None" = None  # of a config class's fields

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256("\n".join(self.tokens).encode()).hexdigest()


def is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and _is_string(node.value)


def read(source: bytes, package: str, is_config: bool) -> list[Statement]:
    """Read a module. Its relative imports start at `package`."""
    nodes = list(_executed(ast.parse(source).body))
    readers = [_read(node, package, is_config, set()) for node in nodes]
    private = {name for reader in readers for name in reader.in_messages if name.startswith("_")}
    wording = private.difference(*(reader.elsewhere for reader in readers))
    statements = [
        (_read(node, package, is_config, wording) if r.statement.name in wording else r).statement
        for node, r in zip(nodes, readers, strict=True)
    ]
    mentioned = {"TYPE_CHECKING", "annotations"}.union(*(reader.mentioned for reader in readers))
    for statement in statements:
        if statement.is_import and statement.name not in mentioned:
            statement.has_effect = True  # Why else would it be imported?
    return statements


def _executed(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        elif isinstance(node, ast.If) and _last_name(node.test) == "TYPE_CHECKING":
            yield from _executed(node.orelse)
        elif not is_docstring(node):
            yield node


def _read(node: ast.stmt, package: str, is_config: bool, wording: set[str]) -> "_Reader":
    """Read again for as long as further variables turn out to hold only wording."""
    reader = _Reader(package, is_config, wording)
    reader.top_level(node)
    found = (reader.in_messages & reader.assigned) - reader.elsewhere - wording
    return _read(node, package, is_config, wording | found) if found else reader


class _Reader:
    def __init__(self, package: str, is_config: bool, wording: set[str]) -> None:
        self.statement = Statement()
        self.in_messages: set[str] = set()
        self.elsewhere: set[str] = set()
        self.assigned: set[str] = set()
        self.mentioned: set[str] = set()  # even if only in an annotation
        self._package = package
        self._is_config = is_config
        self._wording = wording  # variables and functions whose text goes only into messages
        self._emit = self.statement.tokens.append
        self._uses = self.statement.uses
        self._function: str | None = None
        self._parameters: frozenset[str] = frozenset()

    def top_level(self, node: ast.stmt) -> None:
        self._visit(node)
        statement = self.statement
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            statement.name = node.name
        elif isinstance(node, ast.Import | ast.ImportFrom):
            statement.name, statement.is_import = statement.imports[0][0], True
        elif variable := _variable(node):
            statement.name = variable
        else:
            statement.has_effect = True
        if statement.name == "__all__":
            self.mentioned |= {str(n.value) for n in ast.walk(node) if isinstance(n, ast.Constant)}

    def _visit(self, node: Any, message: Message = None) -> None:
        kind = type(node)
        if kind is list:
            self._emit("[")
            for item in node:
                if not is_docstring(item):
                    self._visit(item, message)
            self._emit("]")
        elif not isinstance(node, ast.AST):
            self._emit(ascii(node))  # `repr` would depend on the version of Unicode.
        elif message and _is_wording(node):
            self._text(node, message)
        elif special := _SPECIAL.get(kind):
            special(self, node, message)
        else:
            self._fields(node, message)

    def _fields(self, node: ast.AST, message: Message, without: Iterable[str] = ()) -> None:
        self._emit(type(node).__name__)
        for key in node._fields:
            value = getattr(node, key, None)
            # Empty fields are left out because new Python versions add them.
            if value is not None and value != [] and key not in (*_UNHASHED_FIELDS, *without):
                self._emit(key)
                self._visit(value, message)
        self._emit(")")

    def _name(self, node: ast.Name | ast.Attribute, message: Message) -> None:
        if not (dotted := _dotted(node)):
            self._fields(node, message)
            return
        self._emit(f"${dotted}")
        first = dotted.partition(".")[0]
        if first == dotted and isinstance(node.ctx, ast.Store):
            self.assigned.add(first)
        else:
            self.mentioned.add(first)
            (self.in_messages if message else self.elsewhere).add(first)
        if first not in self._parameters:
            self._uses.add(dotted)

    def _text(self, node: ast.AST, message: Message) -> None:
        """Keep only that there is a text, and any call in it that may change something."""
        self._emit("text")
        pending = [node]
        while pending:
            part = pending.pop()
            if isinstance(part, ast.Name):
                self.mentioned.add(part.id)
                self.in_messages.add(part.id)
            elif isinstance(part, ast.NamedExpr) or (message == "note" and _may_have_effect(part)):
                self._visit(part)
            else:
                pending += ast.iter_child_nodes(part)

    def _held_for_message(self, node: ast.expr) -> None:
        """Read a value that is later shown, and may be tested for being empty before that."""
        if isinstance(node, ast.IfExp):
            self._fields(node, None, without=("body", "orelse"))
            self._held_for_message(node.body)
            self._held_for_message(node.orelse)
        else:
            self._visit(node, "note" if _is_wording(node) else None)

    def _formatted(self, node: ast.JoinedStr, message: Message) -> None:
        self._emit("f")  # Python 3.12 adds empty parts to some f-strings.
        self._visit([part for part in node.values if getattr(part, "value", None) != ""])

    def _call(self, node: ast.Call, message: Message) -> None:
        self._emit("Call")
        self._visit(
            node.func, message if message == "error" or isinstance(node.func, ast.Name) else None
        )
        if _may_have_effect(node):
            self.statement.has_effect |= not self._function and not message
            message = message if message == "error" else None
        if _last_name(node.func) == "with_name" and (
            declared := _DATA_FILE.fullmatch(ast.unparse(node))
        ):
            self.statement.data_files.append(declared[1])
        self._visit(node.args, message or _message_of(node))
        self._visit(node.keywords, message)

    def _condition(self, node: ast.If, message: Message) -> None:
        if isinstance(node.test, ast.Name):  # Any wording passes this test alike.
            self._emit(node.test.id)
            self._uses.add(node.test.id)
            self.mentioned.add(node.test.id)
        else:
            self._visit(node.test)
        self._fields(node, None, without=["test"])

    def _assignment(self, node: ast.Assign | ast.AnnAssign, message: Message) -> None:
        self._emit("Assign")
        self._visit(node.targets if isinstance(node, ast.Assign) else [node.target])
        self._mention(getattr(node, "annotation", None))
        if node.value and _variable(node) in self._wording:
            self._held_for_message(node.value)
        else:
            self._visit(node.value)

    def _return(self, node: ast.Return, message: Message) -> None:
        self._emit("Return")
        if node.value and self._function in self._wording:
            self._held_for_message(node.value)
        else:
            self._visit(node.value)

    def _subscript(self, node: ast.Subscript, message: Message) -> None:
        if _last_name(node.value) == "Annotated" and isinstance(node.slice, ast.Tuple):
            self._mention(node)
            self._visit(node.slice.elts[0])
        else:
            self._fields(node, message)

    def _parameter(self, node: ast.arg, message: Message) -> None:
        self._emit(node.arg)
        self.statement.signature_types |= self._mention(node.annotation)

    def _definition(self, node: ast.FunctionDef, message: Message) -> None:
        self._fields(node, None, without=("body", "returns"))
        self._mention(node.returns)
        parameters = [part for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)]
        if self._is_registered(node):  # Its decorator may read the annotations.
            self._visit([parameter.annotation for parameter in parameters] + [node.returns])
        outer = self._function, self._parameters
        self._function = node.name
        self._parameters |= {parameter.arg for parameter in parameters}
        self._visit(node.body)
        self._function, self._parameters = outer

    def _is_registered(self, node: ast.FunctionDef | ast.ClassDef) -> bool:
        names = (_last_name(getattr(each, "func", each)) for each in node.decorator_list)
        is_registered = not _WITHOUT_EFFECTS.issuperset(names)
        self.statement.has_effect |= is_registered and not self._function
        return is_registered

    def _class(self, node: ast.ClassDef, message: Message) -> None:
        self._is_registered(node)
        self._fields(node, None, without=("body", "bases"))
        self._type(node.bases)
        defaults = _Reader(self._package, False, set())
        is_config, self._is_config = self._is_config and not self._function, False
        for member in node.body:
            if isinstance(member, ast.AnnAssign):
                self._emit(ast.unparse(member.target))
                self._type(member.annotation)
                is_key = is_config and "ClassVar" not in self._mention(member.annotation)
                (defaults if is_key else self)._visit(member.value)
            elif not is_docstring(member):
                self._visit(member)
        self._emit(")")
        self.mentioned |= defaults.mentioned
        self.elsewhere |= defaults.elsewhere
        if is_config:
            self.statement.defaults = defaults.statement

    def _type(self, node: Any) -> None:
        uses, self._uses = self._uses, self.statement.field_types
        start = len(self.statement.tokens)
        self._visit(node)
        quoted = (token for token in self.statement.tokens[start:] if token.startswith("'"))
        self._uses.update(*map(_DOTTED.findall, quoted))
        self._uses = uses

    def _mention(self, annotation: ast.expr | None) -> set[str]:
        names: set[str] = set()
        pending: list[Any] = [annotation] if annotation else []
        while pending:
            if dotted := _dotted(node := pending.pop()):
                names.add(dotted)
            elif _is_string(node):
                names.update(_DOTTED.findall(node.value))
            else:
                pending += ast.iter_child_nodes(node)
        self.mentioned.update(name.partition(".")[0] for name in names)
        return names

    def _import(self, node: ast.Import | ast.ImportFrom, message: Message) -> None:
        for alias in node.names:
            name, target = alias.asname or alias.name, alias.name
            if isinstance(node, ast.ImportFrom):
                anchor = self._package.rsplit(".", node.level - 1)[0] if node.level else None
                target = ".".join(filter(None, [anchor, node.module, alias.name])).removesuffix(
                    ".*"
                )
            self._emit(f"import {target} as {name}")
            self.statement.loads.append(target)
            if isinstance(node, ast.Import) and not alias.asname:
                name = target = name.partition(".")[0]
            self.statement.imports.append((name, target))


_SPECIAL: dict[type, Any] = {
    **dict.fromkeys([ast.Name, ast.Attribute], _Reader._name),
    **dict.fromkeys([ast.Assign, ast.AnnAssign], _Reader._assignment),
    **dict.fromkeys([ast.Import, ast.ImportFrom], _Reader._import),
    **dict.fromkeys(_FUNCTIONS, _Reader._definition),
    ast.arg: _Reader._parameter,
    ast.Call: _Reader._call,
    ast.ClassDef: _Reader._class,
    ast.If: _Reader._condition,
    ast.JoinedStr: _Reader._formatted,
    ast.Return: _Reader._return,
    ast.Subscript: _Reader._subscript,
}
_DOTTED = re.compile(r"[A-Za-z_][\w.]*")
_DATA_FILE = re.compile(r"Path\(__file__\)\.with_name\('(.+)'\)")


def _message_of(call: ast.Call) -> Message:
    """Tell whether the call's arguments are only shown to the user."""
    name = _last_name(call.func)
    if name.endswith("Error"):
        return "error"
    if isinstance(call.func, ast.Attribute) and _last_name(call.func.value).endswith("events"):
        return "note" if name in ("note", "warning", "progress") else None
    if name == "print" and any(_dotted(option.value) == "sys.stderr" for option in call.keywords):
        return "note"
    return None


def _may_have_effect(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name = _last_name(node.func)
    return name not in _WITHOUT_EFFECTS and not name.lstrip("_")[:1].isupper()


def _variable(node: ast.AST) -> str | None:
    """Return the name that the node assigns to, if it assigns to one name alone."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def _dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _last_name(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _is_string(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_wording(node: Any) -> bool:
    """Tell whether the node is a string that cannot be empty."""
    if isinstance(node, ast.JoinedStr):
        return any(map(_is_wording, node.values))
    return _is_string(node) and node.value != ""
