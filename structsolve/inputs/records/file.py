"""Read one record file, whatever its format, and choose among its channels."""

from collections.abc import Sequence
from pathlib import Path

from structsolve.inputs.records import columns, csmip, esm, knet, peer, smc
from structsolve.inputs.records.channel import Channel, to_motion
from structsolve.inputs.records.options import LAYOUTS, RecordOptions
from structsolve.inputs.records.text import RecordText
from structsolve.model.motion import Motion

_FORMATS = (
    ("ESM", esm.recognise, esm.parse),
    ("K-NET", knet.recognise, knet.parse),
    ("USGS SMC", smc.recognise, smc.parse),
    ("CSMIP V2", csmip.recognise, csmip.parse),
    ("PEER AT2", peer.recognise, peer.parse),
)
_NO_OPTIONS = RecordOptions()


class RecordFile:
    """A parsed record file. Its content decides its format; its extension does not.

    Attributes:
        format: The format's name.
    """

    def __init__(self, text: RecordText, options: RecordOptions) -> None:
        """Parse the text, or raise `InputError`."""
        if options.layout not in (None, *LAYOUTS):
            raise text.error(None, f"{options.layout!r} is not a layout", f"Use {' or '.join(LAYOUTS)}.")
        self._text, self._options = text, options
        for name, recognise, parse in _FORMATS:
            if recognise(text):
                self.format, self._channels = name, parse(text)
                break
        else:
            self.format, self._channels = "columns", columns.parse(text, options)

    @property
    def has_horizontal(self) -> bool:
        """Whether any channel is not marked as vertical."""
        return not all(channel.vertical for channel in self._channels)

    def motions(self) -> tuple[Motion, ...]:
        """Return the channels that the options name, or all of them, vertical ones too."""
        return self._convert(self._chosen() or self._channels)

    def horizontal(self, count: int | None = None) -> tuple[Motion, ...]:
        """Return horizontal channels: the chosen ones, or all that the file marks as such.

        Args:
            count: How many there must be. None takes any number, and finds none in a vertical file.
        """
        chosen = self._chosen()
        found = chosen or [channel for channel in self._channels if not channel.vertical]
        vertical = [channel for channel in chosen or self._channels if channel.vertical]
        if vertical and (chosen or (count and not found)):
            problem = f"channel {vertical[0].name!r} is vertical, and buildings are shaken horizontally"
            raise self._text.error(None, problem, "Use a horizontal component of the record.")
        if count == 2 and len(found) == 1 and not chosen:
            problem = "shaking along x and y needs two horizontal channels, and the file has one"
            raise self._text.error(None, problem, "List the two files under x and y in a suite file.")
        unmarked = not chosen and len(found) > 2 and any(channel.vertical is None for channel in found)
        if (count is None and unmarked) or (count is not None and len(found) != count):
            example = "--channel 1,2 (x, then y)" if count == 2 else "--channel 1"
            problem = f"which of the file's channels to use is unclear: {self._listing()}"
            raise self._text.error(
                None, problem, f"Choose horizontal ones by number or name, as in {example}."
            )
        return self._convert(found)

    def _convert(self, channels: Sequence[Channel]) -> tuple[Motion, ...]:
        return tuple(to_motion(channel, self._text, self._options) for channel in channels)

    def _chosen(self) -> list[Channel]:
        return (
            []
            if self._options.channel is None
            else [self._named(part) for part in self._options.channel.split(",")]
        )

    def _named(self, wanted: str) -> Channel:
        """Return the channel with this number from 1, or else this name."""
        key = _plain(wanted)
        numbered = {str(number): channel for number, channel in enumerate(self._channels, start=1)}
        if key in numbered:
            return numbered[key]
        matches = [channel for channel in self._channels if _plain(channel.name) == key]
        if len(matches) != 1:
            problem = f"{'several channels are' if matches else 'no channel is'} named {wanted.strip()!r}"
            raise self._text.error(None, problem, f"Choose from {self._listing()}.")
        return matches[0]

    def _listing(self) -> str:
        return ", ".join(
            f"{number}" + f" ({channel.name})" * (channel.name != str(number))
            for number, channel in enumerate(self._channels, start=1)
        )


def open_record(path: Path | str, options: RecordOptions = _NO_OPTIONS) -> RecordFile:
    """Return the parsed file."""
    return RecordFile(RecordText.read(Path(path)), options)


def read_record(path: Path | str, options: RecordOptions = _NO_OPTIONS) -> tuple[Motion, ...]:
    """Return a file's horizontal channels; none if it holds only a vertical one."""
    return open_record(path, options).horizontal()


def read_motion(path: Path | str, options: RecordOptions = _NO_OPTIONS) -> Motion:
    """Return a file's one horizontal channel, or the one that the options choose."""
    return open_record(path, options).horizontal(1)[0]


def _plain(name: str) -> str:
    """Return a name as it is compared: `090`, `90` and `90 DEG` are one, as are `E-W` and `ew`."""
    key = name.lower().replace("-", "").replace(" ", "").removesuffix("deg")
    return key.lstrip("0") or "0" if key.isdigit() else key
