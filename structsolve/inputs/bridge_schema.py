"""The JSON Schema of a bridge file, for editors that complete and check YAML."""

from typing import Any

from structsolve.model.bridge import BRACING_LAYOUTS, MAX_JOINTS, MAX_MEMBERS, MAX_STRANDS, WORKMANSHIP_LEVELS
from structsolve.model.bridge_trusses import PANEL_LIMITS, TRUSS_TYPES


def _quantity(description: str) -> dict[str, Any]:
    return {"type": ["number", "string"], "description": description}


def _mapping(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


def _pair(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": 2, "maxItems": 2}


_NAME = {"type": ["string", "number", "boolean"]}
_JOINTS = {"anyOf": [_NAME, {"type": "array", "items": _NAME, "minItems": 1}]}
_COUNT = {"anyOf": [{"type": "integer", "minimum": 1, "maximum": MAX_STRANDS}, {"const": "unknown"}]}
_MATERIAL = {
    "diameter": _quantity("Of one strand."),
    "E": _quantity("Young's modulus, such as 3.6 GPa."),
    "strength": {"type": "string", "description": "With its unit, such as 16.5 MPa."},
    "density": {"type": "string", "description": "With its unit, such as 1.53 g/cm3."},
    "nu": {"type": "number"},
    "G": _quantity("The shear modulus, in place of nu."),
    "length": _quantity("Of a strand as sold."),
}
_GLUE = {
    "mass": {"type": "string", "description": "With its unit, such as 20 g."},
    "fraction": _quantity("Of the strands' mass, such as 10%."),
    "joint_strength": _quantity("The force that pulls one strand out of a joint."),
    "workmanship": {"enum": [*WORKMANSHIP_LEVELS]},
}
_TRUSS = {
    "type": {"enum": [*TRUSS_TYPES]},
    "span": _quantity("Between the supports."),
    "height": _quantity("From the deck to the highest joint."),
    "panels": {"type": "integer", "minimum": PANEL_LIMITS[0], "maximum": PANEL_LIMITS[1]},
}
_MEMBER = {"anyOf": [_pair(_NAME), _mapping({"nodes": _pair(_NAME), "strands": _COUNT, "group": _NAME})]}

BRIDGE_SCHEMA: dict[str, Any] = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "structsolve bridge",
    **_mapping(
        {
            "version": {"const": 1},
            "title": _NAME,
            "units": _mapping({"length": {"type": "string"}, "force": {"type": "string"}}, "length", "force"),
            "material": {"anyOf": [{"const": "spaghetti"}, _mapping(_MATERIAL)]},
            "glue": {"anyOf": [_quantity("A mass such as 20 g, or a share such as 10%."), _mapping(_GLUE)]},
            "bracing": {"enum": [*BRACING_LAYOUTS]},
            "span": _quantity("Scales the nodes to this span. May be unknown."),
            "width": _quantity("Between the two trusses. May be unknown."),
            "truss": _mapping(_TRUSS, *_TRUSS),
            "nodes": {
                "type": "object",
                "additionalProperties": _pair(_quantity("x along the span, y up.")),
                "maxProperties": MAX_JOINTS,
            },
            "members": {"type": "object", "additionalProperties": _MEMBER, "maxProperties": MAX_MEMBERS},
            "strands": {"anyOf": [_COUNT, {"type": "object", "additionalProperties": _COUNT}]},
            "supports": _JOINTS,
            "load_at": _JOINTS,
        },
        "units",
        "width",
        "strands",
    ),
    "oneOf": [{"required": ["truss"]}, {"required": ["nodes", "members"]}],
}
