"""The config's schema as JSON Schema, for editors and the forms of Taskcluster's actions."""

from collections.abc import Sequence
from typing import Any

from mtgraph.config.schema import validators
from mtgraph.config.schema.declaration import Section, validator_of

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


def document(section: type[Section]) -> JsonSchema:
    """Return a schema that stands alone, as an editor wants it."""
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "mtgraph config"}
    return heading | of_section(section)


def of_section(section: type[Section]) -> JsonSchema:
    return of(validator_of(section))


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
        case validators.Normalised():
            return {"type": "string"}
        case validators.Choice(options=options):
            return {"type": "string", "enum": list(options)}
        case validators.ListOf(item):
            return {"type": ["array", "null"], "items": of(item)}
        case validators.MappingOf(value):
            return {"type": ["object", "null"], "additionalProperties": of(value)}
        case validators.KnownKeys():
            return _of_known_keys(validator)
    raise TypeError(f"no JSON Schema for {validator!r}")


def _of_known_keys(section: validators.KnownKeys) -> JsonSchema:
    properties, required = {}, []
    for key in section.keys:
        description = key.describe() if key.describe else "Mozilla's key; see docs/mozilla.md."
        properties[key.name] = of(key.validator) | {"description": description}
        if key.default is validators.REQUIRED:
            required.append(key.name)
        elif key.default is not None:
            properties[key.name]["default"] = key.default
    mapping = {
        "type": "object" if required else ["object", "null"],
        "properties": properties,
        "additionalProperties": False,
    } | ({"required": required} if required else {})
    plain = [of(key.validator) for key in section.keys if key.name == section.shorthand]
    return {"anyOf": [*plain, mapping]} if plain else mapping
