"""The JSON Schema of a building file."""

from structsolve.inputs.building_file import REQUIRED_KEYS, SUPPORTS
from structsolve.inputs.building_sections import STEEL_SHAPES
from structsolve.inputs.building_storeys import BUCKLING, MAX_STOREYS, PATTERNS
from structsolve.inputs.schema import (
    NAME,
    Schema,
    either,
    file_schema,
    keyword,
    list_of,
    mapping,
    named,
    one_or_many,
    pair,
    quantity,
)
from structsolve.model.building import KINDS
from structsolve.model.section import SHAPES

_LENGTH = quantity("A length, in the file's units unless it has its own.")
_STRENGTH: Schema = {"type": "string", "description": "With its unit, such as 30 MPa."}
_ELASTIC = {
    "E": quantity("Young's modulus, such as 200 GPa."),
    "nu": quantity("Poisson's ratio."),
    "density": {"type": "string", "description": "With its unit, such as 2400 kg/m3."},
}
_CONFINEMENT = quantity("The strength inside the bars, over fc.")
_HARDENING = quantity("The stiffness after yield, over E.")
_MATERIAL = either(
    mapping(
        {"type": {"const": "concrete"}, "fc": _STRENGTH, "confinement": _CONFINEMENT, **_ELASTIC},
        "type",
        "fc",
    ),
    mapping({"type": {"const": "steel"}, "fy": _STRENGTH, "hardening": _HARDENING, **_ELASTIC}, "type", "fy"),
)
_BARS = mapping(
    {
        "material": NAME,
        "cover": quantity("From the face to the bars' centres."),
        "ratio": quantity("Of the gross area, spread round the perimeter."),
        "top": quantity("The area of the top bars, such as 18 cm2."),
        "bottom": quantity("The area of the bottom bars."),
    }
)
_MADE_OF = {"material": NAME, "bars": _BARS}
_SECTION = either(
    NAME | {"description": "A catalogue name, such as HE 300 B."},
    mapping({"catalogue": NAME, "material": NAME}, "catalogue"),
    mapping({"thickness": _LENGTH, **_MADE_OF}, "thickness", "bars"),
    *(
        mapping(
            {"shape": {"const": name}, **dict.fromkeys(shape.required + shape.optional, _LENGTH), **_MADE_OF},
            "shape",
            *shape.required,
        )
        for name, shape in SHAPES.items()
        if name in STEEL_SHAPES
    ),
)
_END = keyword(("rigid", "hinge"))
_ENDS, _ANGLE = either(_END, pair(_END)), quantity("Degrees about the member's axis.")
_LINE_LOAD = quantity("Downward, per length; it counts as mass.")
_CORNERS = list_of(NAME)
_COLUMNS = {"section": NAME, "at": one_or_many(NAME), "angle": _ANGLE, "ends": _ENDS}
_BEAMS = {"section": NAME, "along": keyword("xy"), "between": pair(NAME), "ends": _ENDS, "load": _LINE_LOAD}
_PANEL = {"between": pair(NAME), "section": NAME}
_BRACE = {**_PANEL, "pattern": keyword(PATTERNS), "buckling": keyword(BUCKLING)}
_NONE = either({"const": "none"}, {"type": "null"})
_STOREY = {
    "height": _LENGTH,
    "repeat": {"type": "integer", "minimum": 1, "maximum": MAX_STOREYS},
    "outline": _CORNERS,
    "openings": either(_NONE, one_or_many(_CORNERS)),
    "panels": either(_NONE, one_or_many(_CORNERS)),
    "columns": either(_NONE, one_or_many(either(NAME, mapping(_COLUMNS, "section")))),
    "beams": either(_NONE, one_or_many(either(NAME, mapping(_BEAMS, "section")))),
    "walls": either(_NONE, one_or_many(mapping(_PANEL, *_PANEL))),
    "braces": either(_NONE, one_or_many(mapping(_BRACE, *_PANEL))),
    "slab": either(
        quantity("Its thickness."), mapping({"thickness": _LENGTH, "material": NAME}, "thickness")
    ),
    "load": quantity("Gravity beyond self-weight, per area; it counts as mass."),
}
_MEMBER = {
    "nodes": pair(NAME),
    "section": NAME,
    "type": keyword(KINDS),
    "ends": _ENDS,
    "angle": _ANGLE,
    "load": _LINE_LOAD,
    "buckling": keyword(BUCKLING),
}

BUILDING_SCHEMA = file_schema(
    "structsolve building",
    {
        "materials": named(_MATERIAL),
        "sections": named(_SECTION),
        "grid": mapping({"x": list_of(_LENGTH), "y": list_of(_LENGTH)}, "x", "y"),
        "storeys": list_of(mapping(_STOREY, "height")),
        "nodes": named(list_of(_LENGTH) | {"minItems": 2, "maxItems": 3}),
        "members": named(mapping(_MEMBER, "nodes", "section")),
        "supports": either(keyword(SUPPORTS), named(keyword(SUPPORTS))),
        "damping": quantity("The ratio to critical; 0.05 by default."),
        "collapse_drift": quantity("The storey drift ratio that counts as collapse; 0.1 by default."),
    },
    *REQUIRED_KEYS,
)
