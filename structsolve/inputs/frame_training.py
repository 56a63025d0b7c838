"""The `training:` block of a frame file. docs/frame-adam.md describes it."""

from typing import Any, get_args

from structsolve.inputs.item import Item
from structsolve.inputs.schema import mapping, quantity
from structsolve.model.training import LossWeights, Schedule, Training

_COUNTS = {
    "neurons": (1, 50, "In each tanh network."),
    "epochs": (1, 200_000, "Adam updates."),
    "period": (2, 200_000, "Epochs in one cycle, or the plateau's patience."),
    "lbfgs": (0, 50_000, "The most L-BFGS iterations after Adam."),
}
_RATES = (1e-8, 1.0)
_WEIGHTS = (1e-12, 1e12)

TRAINING_SCHEMA = mapping(
    {
        **{
            key: {"type": "integer", "minimum": least, "maximum": most, "description": meaning}
            for key, (least, most, meaning) in _COUNTS.items()
        },
        "learning_rate": quantity("Adam's first rate, or the peak of its schedule."),
        "schedule": {"enum": [*get_args(Schedule)]},
        "precondition": {"type": "boolean"},
        "weights": {
            "anyOf": [
                {"const": "auto"},
                mapping(dict.fromkeys(LossWeights._fields, quantity("1 unless given."))),
            ]
        },
    }
)


def read_training(item: Item) -> Training:
    """Return the block's settings, with the defaults for those that it leaves out."""
    fields = item.fields((), tuple(TRAINING_SCHEMA["properties"]))
    return Training(**{key: _setting(key, value) for key, value in fields.items()})


def _setting(key: str, item: Item) -> Any:
    match key:
        case "learning_rate":
            return item.number(minimum=_RATES[0], maximum=_RATES[1])
        case "schedule":
            return item.keyword(get_args(Schedule))
        case "precondition":
            return item.flag()
        case "weights":
            return _weights(item)
    return item.integer(*_COUNTS[key][:2])


def _weights(item: Item) -> LossWeights | None:
    if item.is_text:
        if item.is_keyword("auto"):
            return None
        raise item.error("Write auto, or a mapping like {beam: 10, rod: 1000}.")
    least, most = _WEIGHTS
    fields = item.fields((), LossWeights._fields)
    return LossWeights(**{name: value.number(minimum=least, maximum=most) for name, value in fields.items()})
