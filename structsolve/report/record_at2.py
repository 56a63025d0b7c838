"""A motion as a PEER AT2 file."""

from structsolve.model.motion import Motion
from structsolve.model.units import GRAVITY

_PER_LINE = 5


def at2_bytes(motion: Motion, heading: str) -> bytes:
    """Return the motion in NGA-West2's layout, in g, under a one-line `heading`."""
    cells = [f"{value + 0.0:15.6E}" for value in motion.acceleration / GRAVITY]
    lines = [
        heading,
        f"{motion.earthquake}, {motion.channel}, {'UP' if motion.vertical else 'H1'}",
        "ACCELERATION TIME SERIES IN UNITS OF G",
        f"NPTS= {motion.npts:6d}, DT= {motion.dt:.7g} SEC",
        *("".join(cells[start : start + _PER_LINE]) for start in range(0, len(cells), _PER_LINE)),
    ]
    return ("\n".join(lines) + "\n").encode()
