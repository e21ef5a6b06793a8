"""The config's schema as JSON Schema, for the forms of Taskcluster's actions."""

from collections.abc import Sequence
from typing import Any

import voluptuous as vol

from mtgraph.config.schema import validators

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


def of(validator: validators.Validator) -> JsonSchema:
    match validator:
        case validators.Number(least, most, whole):
            bounds = {"minimum": least} | ({} if most is None else {"maximum": most})
            return {"type": "integer" if whole else "number", **bounds}
        case validators.Flag():
            return {"enum": [True, False, *validators.FLAG_WORDS]}
        case validators.Anything():
            return {}
        case validators.OneOrMore(item):
            return {"anyOf": [of(item), {"type": "array", "items": of(item)}]}
        case validators.Text(may_be_empty=True):
            return {"type": ["string", "integer"]}
        case validators.Text() | validators.Column() | validators.Pattern():
            return {"type": ["string", "integer"], "minLength": 1}
        case validators.Argument():
            return {"type": ["string", "number", "boolean", "array"]}
        case validators.Language() | validators.Stage():
            return {"type": "string"}
        case validators.Choice(options=options):
            return {"type": "string", "enum": list(options)}
        case validators.ListOf(item):
            return {"type": ["array", "null"], "items": of(item)}
        case validators.MappingOf(value):
            return {"type": ["object", "null"], "additionalProperties": of(value)}
        case validators.Section():
            return _of_section(validator)
    raise TypeError(f"no JSON Schema for {validator!r}")


def _of_section(section: validators.Section) -> JsonSchema:
    properties = {}
    for key, validator in section.keys.items():
        properties[str(key)] = of(validator) | {"description": key.description}
        if (default := validators.default_of(key)) is not None:
            properties[str(key)]["default"] = default
    required = [str(key) for key in section.keys if isinstance(key, vol.Required)]
    mapping = {
        "type": "object" if required else ["object", "null"],
        "properties": properties,
        "additionalProperties": False,
    } | ({"required": required} if required else {})
    return {"anyOf": [{"type": "string"}, mapping]} if section.shorthand else mapping
