"""The `training:` block of a frame file."""

from structsolve.inputs.item import Item
from structsolve.model.training import Training


def read_training(item: Item) -> Training:
    fields = item.fields((), ("neurons", "epochs"))
    return Training(**{key: value.integer(1) for key, value in fields.items()})
