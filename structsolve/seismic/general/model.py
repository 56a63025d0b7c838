"""The trained general model. It makes a `Surrogate` for any building like those it was tested on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from structsolve.learning.model_file import ModelFile
from structsolve.seismic.graph import FEATURES
from structsolve.seismic.surrogate import KIND, VERSION, Surrogate
from structsolve.seismic.validity import Validity

ANY_BUILDING = "any"
_MARGIN = 0.15  # of each measure's span in training


@dataclass(frozen=True, eq=False)
class GeneralModel:
    """The weights that all buildings share.

    Attributes:
        bounds: The least and the largest of each of `measures` in training.
        trait_bounds: (2, traits) the same for the cells' traits.
        validities: For each `family` that validation had. Their errors differ several times over.
    """

    weights: Mapping[str, np.ndarray]
    bounds: Mapping[str, Sequence[float]]
    trait_bounds: np.ndarray
    validities: Mapping[str, Validity]
    facts: Mapping[str, Any]

    @classmethod
    def of(cls, weights: Mapping[str, np.ndarray], blanks: Sequence[Surrogate]) -> GeneralModel:
        """Return the model that these buildings trained, with no range of shaking yet."""
        table = [measures(blank) for blank in blanks]
        bounds = {name: [extreme(row[name] for row in table) for extreme in (min, max)] for name in table[0]}
        traits = np.vstack([blank.weights["traits"] for blank in blanks])
        return cls(weights, bounds, np.stack([traits.min(axis=0), traits.max(axis=0)]), {}, {})

    def strangeness(self, blank: Surrogate) -> str | None:
        """Return how a building lies outside those of training, or None if it does not."""
        for name, value in measures(blank).items():
            low, high = self.bounds[name]
            if not low <= value <= high:
                return (
                    f"The general model was trained for {low:.3g} to {high:.3g} as {name}, not {value:.3g}."
                )
        if family(blank) not in self.validities:
            return f"The general model was not validated on a {family(blank)}."
        (low, high), traits = self.trait_bounds, blank.weights["traits"]
        strange = ~(np.abs(traits - traits.clip(low, high)) <= _MARGIN * (high - low) + 1e-6).all(axis=1)
        if strange.any():
            storey, axis = divmod(int(strange.argmax()) // 2, 2)
            return f"Along {'xy'[axis]}, storey {storey + 1} is unlike any that the general model knows."
        return None

    def fitted_to(self, blank: Surrogate) -> Surrogate:
        """Return the model of the building of a general `blank`. It declines every run if that is strange."""
        from structsolve.learning.weights import load_weights, weights_of
        from structsolve.seismic.general.network import GeneralNetwork, new_law

        law = new_law()
        load_weights(law, self.weights)
        weights = {**weights_of(GeneralNetwork(blank.stride, law)), **blank.weights}
        validity = replace(self.validities.get(family(blank), Validity()), objection=self.strangeness(blank))
        return replace(blank, weights=weights, validity=validity, facts=self.facts)

    def to_file(self) -> ModelFile:
        arrays = {f"network/{name}": array for name, array in self.weights.items()}
        validities = {name: asdict(validity) for name, validity in self.validities.items()}
        metadata = {"bounds": self.bounds, "validities": validities, "facts": self.facts}
        return ModelFile(KIND, VERSION, metadata, {**arrays, "trait_bounds": self.trait_bounds})

    @classmethod
    def from_file(cls, saved: ModelFile) -> GeneralModel:
        bounds, facts = saved.metadata["bounds"], saved.metadata["facts"]
        validities = {name: Validity(**entry) for name, entry in saved.metadata["validities"].items()}
        return cls(saved.group("network/"), bounds, saved.arrays["trait_bounds"], validities, facts)


def family(blank: Surrogate) -> str:
    """Name a building's structural system."""
    features = blank.graph.features
    if len(features["wall"]) or len(features["brace"]):
        return "frame with walls or braces"
    concrete = any(features[kind][:, FEATURES[kind].index("concrete")].any() for kind in ("column", "beam"))
    return "concrete frame" if concrete else "steel frame"


def measures(blank: Surrogate) -> dict[str, float]:
    """Return the sizes of a whole building that its traits leave open."""
    system, graph = blank.system, blank.graph
    joints, held = graph.features["joint"], FEATURES["joint"].index("held_ux")
    supports = joints[joints[:, held : held + 6].any(axis=1), held : held + 6]
    spans = np.vstack(
        [graph.features[kind][:, FEATURES[kind].index("span_x") :][:, :3] for kind in ("beam", "wall")]
    )
    skew = spans[:, :2].min(axis=1) > 0.1 * spans[:, :2].max(axis=1)
    return {
        "the number of storeys": system.floors,
        "the longest period in s": float(2 * np.pi / system.frequencies[0]),
        "the period of the stiffer direction in s": float(system.periods.min()),
        "the damping ratio": float(graph.settings[0]),
        "the share of pinned supports": float(np.mean(~supports.all(axis=1))),
        "the share of skew beams and walls": float(skew.sum() / max(1, len(skew))),
    }
