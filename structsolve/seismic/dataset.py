"""The cases that a model learns from, is validated on and is tested on. No earthquake is in two of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from structsolve.model.errors import InputError
from structsolve.model.motion import Motion
from structsolve.seismic import runs
from structsolve.seismic.cases import Case, Run
from structsolve.seismic.modal import ModalModel

_TRAINING, _VALIDATION, _TEST = range(3)
_VALIDATION_SHARE, _TEST_SHARE = 0.15, 0.2
_FEWEST_EARTHQUAKES = 3


@dataclass(frozen=True)
class Dataset:
    """Cases in three parts.

    Attributes:
        validation: Chooses the weights to keep, and sets the range and the error estimate.
        test: Is only ever scored.
        source: Where the cases come from, in words.
    """

    training: Sequence[Case]
    validation: Sequence[Case]
    test: Sequence[Case]
    source: str


@dataclass(frozen=True)
class Sizes:
    """How many runs to simulate. `test` None takes every test record, or 24 generated ones."""

    training: int = 384
    test: int | None = None

    @property
    def validation(self) -> int:
        return min(max(12, self.training // 4), 32)


def simulated_dataset(
    linear: ModalModel,
    quiet: float,
    recorded: tuple[Sequence[Motion], Sequence[Motion]],
    sizes: Sizes,
    seed: int,
    simulate: Callable[[Sequence[Run]], list[Case]],
) -> Dataset:
    """Choose the runs and simulate them. Generated motions make up for recorded ones that are lacking.

    Args:
        quiet: Seconds of still ground after each test record.
        recorded: The motions that a model may learn from, and those kept for its test.
    """
    seconds = runs.run_seconds(linear)
    held = runs.hold_out([motion.earthquake for motion in recorded[0]], _VALIDATION_SHARE)

    def motions(part: int, count: int, longest: float) -> list[Motion]:
        own = runs.in_turn([m for m in recorded[0] if (m.earthquake in held) == (part == _VALIDATION)])
        return [*own, *runs.generated(seed, part, range(count - len(own)), longest)]

    training = runs.learning_runs(
        linear, motions(_TRAINING, sizes.training, 2 * seconds), sizes.training, seconds
    )
    validation = runs.validation_runs(
        linear, motions(_VALIDATION, sizes.validation, 3 * seconds), sizes.validation, seconds
    )
    tested = recorded[1] or runs.generated(seed, _TEST, range(sizes.test or 24), 3 * seconds)
    cases = simulate([*training, *validation, *runs.ladder(linear, tested, quiet)[: sizes.test]])
    first, second = len(training), len(training) + len(validation)
    source = f"finite elements under {'recorded' if recorded[0] else 'generated'} motions"
    return Dataset(cases[:first], cases[first:second], cases[second:], source)


def measured_dataset(cases: Sequence[Case], *, update: bool) -> Dataset:
    """Split the user's histories by earthquake.

    Args:
        update: Whether they update a trained model, which may take too few to hold any out.
    """
    earthquakes = [case.earthquake for case in cases]
    if len(set(earthquakes)) < _FEWEST_EARTHQUAKES:
        if update:
            return Dataset(cases, (), (), "the given histories")
        raise InputError(
            f"These histories hold {len(set(earthquakes))} different earthquakes, and a new model needs "
            f"{_FEWEST_EARTHQUAKES}: to learn, validate and test. Add some, or update a model with --start."
        )
    test = runs.hold_out(earthquakes, _TEST_SHARE)
    validation = runs.hold_out([name for name in earthquakes if name not in test], _VALIDATION_SHARE)
    training = set(earthquakes) - test - validation
    parts = ([case for case in cases if case.earthquake in names] for names in (training, validation, test))
    return Dataset(next(parts), next(parts), next(parts), "the given histories")
