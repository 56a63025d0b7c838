"""The JSON Schema of a frame file."""

from structsolve.inputs.frame_file import MAX_MODES, NAMED_SUPPORTS, REQUIRED
from structsolve.inputs.frame_loads import DIRECTIONS, JOINT_LOADS
from structsolve.inputs.frame_members import END_KINDS
from structsolve.inputs.frame_training import TRAINING_SCHEMA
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
from structsolve.model.curves import QUANTITIES
from structsolve.model.section import SHAPES
from structsolve.model.studies import MOVEMENTS, REACTIONS

_NAMES = one_or_many(NAME)
_NUMBER = quantity("A number, in the file's units unless it has its own.")
_PROFILE = either(quantity("A number, or a formula in x and L."), pair(_NUMBER))
_PLACE = quantity("A distance from the member's first node.")
_MASS: Schema = {"type": "string", "description": "With its unit, such as 2 t."}
_COUNT: Schema = {"type": "integer", "minimum": 0, "maximum": MAX_MODES}
_RESTRAINT = either(keyword(("fixed", "free")), quantity("A spring's stiffness."))

_MATERIAL = {
    "E": quantity("Young's modulus, such as 210 GPa."),
    "nu": quantity("Poisson's ratio."),
    "G": quantity("The shear modulus, in place of nu."),
    "density": {"type": "string", "description": "With its unit, such as 7850 kg/m3."},
    "alpha": quantity("Thermal strain for each degree."),
}
_SECTION = either(
    NAME | {"description": "A name under `sections` or in the catalogue, such as IPE 300."},
    *(
        mapping(
            dict.fromkeys(shape.required + shape.optional, _PROFILE)
            | ({} if name == "given" else {"shape": {"const": name}}),
            *shape.required,
        )
        for name, shape in SHAPES.items()
    ),
)
_MEMBER = {
    "nodes": pair(NAME),
    "section": _SECTION,
    "material": NAME,
    "ends": pair(either(keyword(END_KINDS), quantity("A rotational stiffness."))),
    "foundation": quantity("A Winkler bed: force per length per deflection."),
    "stiffness_loss": one_or_many(quantity("The share of EI lost in each equal zone.")),
}
_SUPPORT = either(
    keyword(NAMED_SUPPORTS),
    mapping(
        {"x": _RESTRAINT, "y": _RESTRAINT, "rz": _RESTRAINT, "angle": quantity("Degrees, counter-clockwise.")}
    ),
)
_TEMPERATURE = either(_NUMBER, mapping({"top": _NUMBER, "bottom": _NUMBER}, "top", "bottom"))
_LOAD = either(
    {"const": "self_weight"},
    mapping({"self_weight": _NAMES}, "self_weight"),
    mapping({"node": _NAMES, **dict.fromkeys(JOINT_LOADS, _NUMBER)}, "node"),
    mapping({"support": _NAMES, **dict.fromkeys(MOVEMENTS, _NUMBER)}, "support"),
    mapping(
        {"member": _NAMES, "q": _PROFILE, "between": pair(_PLACE), "direction": keyword(DIRECTIONS)},
        "member",
        "q",
    ),
    mapping(
        {"member": _NAMES, "force": _NUMBER, "at": _PLACE, "direction": keyword(DIRECTIONS)},
        "member",
        "force",
        "at",
    ),
    mapping({"member": _NAMES, "moment": _NUMBER, "at": _PLACE}, "member", "moment", "at"),
    mapping({"member": _NAMES, "temperature": _TEMPERATURE}, "member", "temperature"),
    mapping({"sway": quantity("An angle such as 1/200; positive leans towards +x."), "of": _NAMES}, "sway"),
)
_RESPONSE = mapping(
    {
        "node": NAME,
        "support": NAME,
        "member": NAME,
        "at": _PLACE,
        "quantity": keyword(QUANTITIES + MOVEMENTS + REACTIONS),
    },
    "quantity",
)
_AXLE = mapping(
    {"weight": quantity("Downward."), "at": quantity("The distance behind the first axle.")}, "weight"
)

FRAME_SCHEMA = file_schema(
    "structsolve frame",
    {
        "materials": named(mapping(_MATERIAL, "E")),
        "sections": named(_SECTION),
        "nodes": named(pair(_NUMBER)),
        "members": named(mapping(_MEMBER, "nodes", "section")),
        "supports": named(_SUPPORT),
        "loads": either(list_of(_LOAD), named(one_or_many(_LOAD))),
        "combinations": named(named(_NUMBER)),
        "masses": named(either(_MASS, mapping({"x": _MASS, "y": _MASS}))),
        "analysis": mapping(
            {
                "order": {"enum": [1, 2]},
                "shear_deformation": {"type": "boolean"},
                "buckling": _COUNT,
                "modes": _COUNT,
            }
        ),
        "influence": mapping({"along": _NAMES, "of": one_or_many(_RESPONSE)}, "along", "of"),
        "moving": named(
            mapping({"along": _NAMES, "axles": one_or_many(_AXLE), "with": NAME}, "along", "axles")
        ),
        "patterns": either(_NAMES, named(list_of(_NAMES))),
        "identify": one_or_many({"type": "string", "description": "A path such as sections.girder.I."}),
        "training": TRAINING_SCHEMA,
    },
    *REQUIRED,
)
