"""A section from a file: a catalogue name, a shape with dimensions, or its properties."""

from dataclasses import replace

import numpy as np

from structsolve.inputs.catalogue import catalogue_names, catalogue_section
from structsolve.inputs.formula import read_profile
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.errors import quoted, suggestion
from structsolve.model.formula import Formula
from structsolve.model.section import SHAPES, Section, profile_at

SHAPE_NAMES = tuple(name for name in SHAPES if name != "given")
_DIMENSIONS = {"A": u.AREA, "shear_area": u.AREA, "I": u.INERTIA}
_SMALLEST = 1e-30  # SI; smaller sizes underflow once cubed and multiplied


def read_section(name: str, item: Item, extra: tuple[str, ...] = ()) -> Section:
    """Return the section that an item describes.

    Args:
        extra: Other keys that the caller reads from the same mapping, such as "material".
    """
    if item.is_text:
        section = catalogue_section(item.value)
        if section is None:
            advice = suggestion(item.value, catalogue_names())
            raise item.error(f"There is no catalogue section {quoted(item.value)}. {advice}")
        return replace(section, name=name)
    named = item.get("shape")
    shape = named.keyword(SHAPE_NAMES) if named else "given"
    required, optional = SHAPES[shape].required, SHAPES[shape].optional
    if not named and (item.get("h") or item.get("b") or item.get("d")):
        raise item.error(f"The key 'shape' is missing. Add one of: {', '.join(SHAPE_NAMES)}.")
    fields = item.fields(required, (*optional, "shape", *extra))
    dimensions = {
        key: read_profile(value, _DIMENSIONS.get(key, u.LENGTH), positive=key != "r")
        for key, value in fields.items()
        if key in required + optional
    }
    section = Section(name, shape, dimensions)
    if not any(isinstance(profile, Formula) for profile in dimensions.values()):
        check_section(section, item, np.array([0.0, 1.0]), 1.0)
    return section


def check_section(section: Section, item: Item, x: np.ndarray, length: np.ndarray | float) -> None:
    """Refuse a section whose sizes are impossible at any of the places `x`, in m."""
    sizes = {key: np.asarray(profile_at(profile, x, length)) for key, profile in section.dimensions.items()}
    for key, values in sizes.items():
        if not ((values >= (0 if key == "r" else _SMALLEST)) & (values < 1 / _SMALLEST)).all():
            raise item.error(f"{key} must be a positive number all along the member.")
    for count, thickness, size in SHAPES[section.shape].walls:
        if (count * sizes[thickness] > sizes[size]).any():
            raise item.error(
                f"{thickness} is too large to fit in {size}. Check that both are in the file's units."
            )
    if (
        "r" in sizes
        and (2 * sizes["r"] > np.minimum(sizes["b"] - sizes["tw"], sizes["h"] - 2 * sizes["tf"])).any()
    ):
        raise item.error("r is too large to fit beside the web. Check that it is in the file's units.")
