"""Physical dimensions, and the units in which a file's bare numbers and its results are given."""

from dataclasses import dataclass
from typing import NamedTuple

GRAVITY = 9.80665  # m/s²


class Dimension(NamedTuple):
    """Powers of length, force and time."""

    length: int = 0
    force: int = 0
    time: int = 0


NUMBER = Dimension()
LENGTH = Dimension(length=1)
AREA = Dimension(length=2)
INERTIA = Dimension(length=4)
FORCE = Dimension(force=1)
MOMENT = Dimension(length=1, force=1)
LINE_LOAD = Dimension(length=-1, force=1)
STRESS = Dimension(length=-2, force=1)
UNIT_WEIGHT = Dimension(length=-3, force=1)
TIME = Dimension(time=1)
VELOCITY = Dimension(length=1, time=-1)
ACCELERATION = Dimension(length=1, time=-2)
MASS = Dimension(length=-1, force=1, time=2)
LINE_MASS = Dimension(length=-2, force=1, time=2)
DENSITY = Dimension(length=-4, force=1, time=2)


@dataclass(frozen=True)
class Units:
    """A file's units of length and force: their names, and their sizes in m and N."""

    length: str = "m"
    force: str = "N"
    metres: float = 1.0
    newtons: float = 1.0

    def size(self, dimension: Dimension) -> float:
        """Return the SI value of a bare 1. Divide an SI result by it to report the result."""
        return self.metres**dimension.length * self.newtons**dimension.force

    def label(self, dimension: Dimension) -> str:
        """Return the unit as plain text, such as `kN*m` or `kN/m2`. It is empty for a pure number."""
        powers = ((self.force, dimension.force), (self.length, dimension.length), ("s", dimension.time))
        above = "*".join(name + (str(power) if power > 1 else "") for name, power in powers if power > 0)
        below = "".join(f"/{name}{-power if power < -1 else ''}" for name, power in powers if power < 0)
        return (above or "1") + below if below else above
