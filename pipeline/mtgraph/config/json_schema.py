"""The config's schema as JSON Schema, for the forms of Taskcluster's actions."""

from collections.abc import Sequence
from typing import Any

import voluptuous as vol

from mtgraph.config import fields

JsonSchema = dict[str, Any]


def form(
    properties: dict[str, JsonSchema], prefilled: dict[str, Any], required: Sequence[str] = ()
) -> JsonSchema:
    """Build the schema of an action's input, whose form starts as `prefilled`.

    Without a default of the whole, Treeherder writes every key's default into the form. That is
    no valid config: some keys may be written only together with others.
    """
    return {
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
        "default": prefilled,
    } | ({"required": list(required)} if required else {})


def of(validator: fields.Validator) -> JsonSchema:
    match validator:
        case fields.Number(least, most, whole):
            bounds = {"minimum": least} | ({} if most is None else {"maximum": most})
            return {"type": "integer" if whole else "number", **bounds}
        case fields.Flag():
            return {"enum": [True, False, *fields.FLAG_WORDS]}
        case fields.Anything():
            return {}
        case fields.OneOrMore(item):
            return {"anyOf": [of(item), {"type": "array", "items": of(item)}]}
        case fields.Text(may_be_empty=True):
            return {"type": ["string", "integer"]}
        case fields.Text() | fields.Column() | fields.Pattern():
            return {"type": ["string", "integer"], "minLength": 1}
        case fields.Argument():
            return {"type": ["string", "number", "boolean", "array"]}
        case fields.Language() | fields.Stage():
            return {"type": "string"}
        case fields.Choice(options=options):
            return {"type": "string", "enum": list(options)}
        case fields.ListOf(item):
            return {"type": ["array", "null"], "items": of(item)}
        case fields.MappingOf(value):
            return {"type": ["object", "null"], "additionalProperties": of(value)}
        case fields.Section():
            return _of_section(validator)
    raise TypeError(f"no JSON Schema for {validator!r}")


def _of_section(section: fields.Section) -> JsonSchema:
    properties = {}
    for key, validator in section.keys.items():
        properties[str(key)] = of(validator) | {"description": key.description}
        if (default := fields.default_of(key)) is not None:
            properties[str(key)]["default"] = default
    required = [str(key) for key in section.keys if isinstance(key, vol.Required)]
    mapping = {
        "type": "object" if required else ["object", "null"],
        "properties": properties,
        "additionalProperties": False,
    } | ({"required": required} if required else {})
    return {"anyOf": [{"type": "string"}, mapping]} if section.shorthand else mapping
