"""What a user can say about a record file that the file does not say itself."""

from dataclasses import dataclass

LAYOUTS = ("wrapped", "columns")


@dataclass(frozen=True)
class RecordOptions:
    """Facts missing from a record file. One that contradicts the file is an error.

    Attributes:
        dt: Time step, s.
        unit: Unit of acceleration, such as `g`, `m/s2` or `gal`.
        channel: A channel's name or number from 1; two, separated by a comma, for x and y.
        layout: `wrapped` when the values run along the lines, `columns` when each column is a channel.
    """

    dt: float | None = None
    unit: str | None = None
    channel: str | None = None
    layout: str | None = None
