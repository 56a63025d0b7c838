"""The JSON Schema of a bridge file, for editors that complete and check YAML."""

from structsolve.inputs.schema import (
    NAME,
    Schema,
    either,
    file_schema,
    keyword,
    mapping,
    named,
    one_or_many,
    pair,
    quantity,
)
from structsolve.model.bridge import BRACING_LAYOUTS, MAX_JOINTS, MAX_MEMBERS, MAX_STRANDS, WORKMANSHIP_LEVELS
from structsolve.model.bridge_trusses import PANEL_LIMITS, TRUSS_TYPES

_COUNT = either({"type": "integer", "minimum": 1, "maximum": MAX_STRANDS}, {"const": "unknown"})
_MATERIAL = {
    "diameter": quantity("Of one strand."),
    "E": quantity("Young's modulus, such as 3.6 GPa."),
    "strength": {"type": "string", "description": "With its unit, such as 16.5 MPa."},
    "density": {"type": "string", "description": "With its unit, such as 1.53 g/cm3."},
    "nu": {"type": "number"},
    "G": quantity("The shear modulus, in place of nu."),
    "length": quantity("Of a strand as sold."),
}
_GLUE = {
    "mass": {"type": "string", "description": "With its unit, such as 20 g."},
    "fraction": quantity("Of the strands' mass, such as 10%."),
    "joint_strength": quantity("The force that pulls one strand out of a joint."),
    "workmanship": keyword(WORKMANSHIP_LEVELS),
}
_TRUSS = {
    "type": keyword(TRUSS_TYPES),
    "span": quantity("Between the supports."),
    "height": quantity("From the deck to the highest joint."),
    "panels": {"type": "integer", "minimum": PANEL_LIMITS[0], "maximum": PANEL_LIMITS[1]},
}
_MEMBER = either(pair(NAME), mapping({"nodes": pair(NAME), "strands": _COUNT, "group": NAME}))

BRIDGE_SCHEMA: Schema = file_schema(
    "structsolve bridge",
    {
        "material": either({"const": "spaghetti"}, mapping(_MATERIAL)),
        "glue": either(quantity("A mass such as 20 g, or a share such as 10%."), mapping(_GLUE)),
        "bracing": keyword(BRACING_LAYOUTS),
        "span": quantity("Scales the nodes to this span. May be unknown."),
        "width": quantity("Between the two trusses. May be unknown."),
        "truss": mapping(_TRUSS, *_TRUSS),
        "nodes": named(pair(quantity("x along the span, y up."))) | {"maxProperties": MAX_JOINTS},
        "members": named(_MEMBER) | {"maxProperties": MAX_MEMBERS},
        "strands": either(_COUNT, named(_COUNT)),
        "supports": one_or_many(NAME),
        "load_at": one_or_many(NAME),
    },
    "width",
    "strands",
) | {"oneOf": [{"required": ["truss"]}, {"required": ["nodes", "members"]}]}
