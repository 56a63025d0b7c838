"""Building blocks for the JSON Schemas that let editors complete and check structure files."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]

NAME: Schema = {"type": ["string", "number", "boolean"]}


def quantity(description: str) -> Schema:
    """A number, bare or with its unit."""
    return {"type": ["number", "string"], "description": description}


def mapping(properties: dict[str, Schema], *required: str) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


def named(value: Schema) -> Schema:
    """A mapping whose keys are the user's own names."""
    return {"type": "object", "additionalProperties": value}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def pair(item: Schema) -> Schema:
    return list_of(item) | {"minItems": 2, "maxItems": 2}


def either(*choices: Schema) -> Schema:
    return {"anyOf": [*choices]}


def one_or_many(item: Schema) -> Schema:
    return either(item, list_of(item))


def keyword(choices: Iterable[str]) -> Schema:
    return {"enum": [*choices]}


def file_schema(title: str, properties: dict[str, Schema], *required: str) -> Schema:
    """A whole file, with the keys that every kind has."""
    units = mapping({"length": {"type": "string"}, "force": {"type": "string"}}, "length", "force")
    common = {"version": {"const": 1}, "title": NAME, "units": units}
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
    return header | mapping(common | properties, "units", *required)
