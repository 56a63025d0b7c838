"""Choose the headline for a design: the mechanics, the mechanics fitted to load tests, or a network."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from structsolve.bridge.assessment import assess
from structsolve.bridge.likeness import nearest_design
from structsolve.bridge.networks.trained import TrainedModel
from structsolve.model.bridge import Bridge, impossibility
from structsolve.model.bridge_results import Assessment, Estimate, Prediction
from structsolve.model.bridge_trusses import BeamParameters
from structsolve.model.errors import InputError, NoAnswerError

USUAL_SPANS = (0.3, 0.5, 1.0)
USUAL_STRANDS = (2, 4, 8, 16)
_USUAL_WIDTH, _OTHER_WIDTHS = 0.16, (0.1, 0.25)  # of the span
_STOCKY = 0.3  # thickness over length


def predict_bridge(bridge: Bridge, model: TrainedModel | None = None, *, seed: int = 0) -> Prediction:
    """Predict a bridge whose span and strands are known.

    A network that learned from the mechanics cannot know better than they do, so it only stands beside
    them. One that was fitted to load tests leads inside its range, if it did better on held-out tests.

    Args:
        seed: Of the simulated builds.
    """
    if bridge.width is None:
        return _over_usual_widths(bridge, model, seed)
    if problem := impossibility(bridge):
        raise InputError(problem)
    return _headline(assess(bridge, seed=seed), model)


def _headline(mechanics: Assessment, model: TrainedModel | None) -> Prediction:
    bridge = mechanics.bridge
    result = Prediction(
        "mechanics",
        mechanics.mass,
        mechanics.as_built,
        mechanics.ideal.load,
        mechanics,
        None,
        _notes(mechanics),
    )
    if model is None:
        return result
    design, difference = nearest_design(bridge)
    answer = model.answers([design])[0]
    answer = replace(answer, outside=difference or answer.outside)
    result = replace(result, network=answer)
    if model.beats_mechanics and not answer.outside:
        return replace(result, method=answer.network, mass=answer.mass, load=answer.load)
    if fit := model.calibration:
        weighed_glue = bridge.glue.mass is not None
        mass = fit.mass.times(mechanics.mass.value) if fit.mass and not weighed_glue else mechanics.mass
        return replace(result, method="calibrated mechanics", mass=mass, load=fit.failure_load(bridge))
    return result


def predict_parameters(parameters: BeamParameters, model: TrainedModel) -> Prediction:
    """Predict from the paper's manual parameters, which only a network can use.

    Raises:
        NoAnswerError: They are outside the trained range.
    """
    answer = model.answers([parameters])[0]
    if answer.outside:
        raise NoAnswerError(
            f"This is outside the network's range: {answer.outside}. "
            "Give the truss's type, span, height, panels and width, so that mechanics can answer."
        )
    note = "These parameters leave the truss's type and width open; the intervals allow for that."
    ideal = answer.ideal_load.value if answer.ideal_load else None
    return Prediction(answer.network, answer.mass, answer.load, ideal, None, answer, (note,))


def usual_sizes(bridge: Bridge, model: TrainedModel | None = None, *, seed: int = 0) -> list[Prediction]:
    """Predict a bridge at each usual span and bundle size that it leaves open and that can be built."""
    spans = USUAL_SPANS if "span" in bridge.unknowns else (None,)
    counts = USUAL_STRANDS if "strands" in bridge.unknowns else (None,)
    model = model if model and model.tests else None  # only load tests can change the table
    predictions, problem = [], None
    for span, count in product(spans, counts):
        sized = bridge.with_span(span) if span else bridge
        try:
            result = predict_bridge(sized.with_strands(count) if count else sized, model, seed=seed)
            predictions.append(replace(result, assumed_strands=count))
        except InputError as error:
            problem = error
    if problem and not predictions:
        raise problem
    return predictions


def _over_usual_widths(bridge: Bridge, model: TrainedModel | None, seed: int) -> Prediction:
    """Predict at the usual width, with intervals that also hold a narrow and a wide bridge."""
    usual = predict_bridge(replace(bridge, width=_USUAL_WIDTH * bridge.span), model, seed=seed)
    variants = (replace(bridge, width=share * bridge.span) for share in _OTHER_WIDTHS)
    others = [
        _headline(assess(other, seed=seed, rough=True), model)
        for other in variants
        if not impossibility(other)
    ]

    def widened(estimates: list[Estimate]) -> Estimate:
        return Estimate(estimates[0].value, min(e.low for e in estimates), max(e.high for e in estimates))

    narrow, wide = _OTHER_WIDTHS
    note = (
        f"The width is not known. It is taken as {_USUAL_WIDTH:.0%} of the span, and the intervals cover "
        f"{narrow:.0%} to {wide:.0%}."
    )
    return replace(
        usual,
        mass=widened([prediction.mass for prediction in (usual, *others)]),
        load=widened([prediction.load for prediction in (usual, *others)]),
        notes=(note, *usual.notes),
    )


def _notes(mechanics: Assessment) -> tuple[str, ...]:
    bridge, member = mechanics.bridge, mechanics.ideal.member
    thickness = bridge.strand.diameter * mechanics.skeleton.counts(bridge)[member] ** 0.5
    notes = {
        "It sags by over 5% of its span before it fails, and this analysis assumes small movements.": (
            abs(mechanics.deflection) > 0.05 * bridge.span
        ),
        "The weakest member is short and thick, so beam theory describes it only roughly.": (
            thickness > _STOCKY * mechanics.skeleton.lengths[member]
        ),
    }
    return tuple(note for note, applies in notes.items() if applies)
