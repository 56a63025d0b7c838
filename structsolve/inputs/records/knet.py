"""NIED K-NET and KiK-net ASCII files: digitiser counts with a scale factor."""

from structsolve.inputs.records.channel import Channel, names_vertical
from structsolve.inputs.records.text import NUMBER, RecordText, to_number

_SCALE = rf"^\s*Scale Factor\s+({NUMBER})\s*\((\S+)\)\s*/\s*({NUMBER})"
_KIKNET = {"1": "N-S borehole", "2": "E-W borehole", "3": "U-D borehole", "4": "N-S", "5": "E-W", "6": "U-D"}


def recognise(text: RecordText) -> bool:
    """Return whether the header has K-NET's keys."""
    return bool(text.find(r"^\s*Origin Time\s") and text.find(r"^\s*(?:Scale Factor|Sampling Freq\(Hz\))\s"))


def parse(text: RecordText) -> list[Channel]:
    """Return the file's one channel, less its mean, since the counts carry the sensor's offset."""
    scale_at, scale = text.require(_SCALE, "'Scale Factor', such as 7845(gal)/8223790")
    rate_at, rate = text.require(rf"^\s*Sampling Freq\(Hz\)\s+({NUMBER})", "'Sampling Freq(Hz)'")
    duration_at, duration = text.require(rf"^\s*Duration Time\(s\)\s+({NUMBER})", "'Duration Time(s)'")
    _, direction = text.require(r"^\s*Dir\.\s+(\S+)", "the direction, 'Dir.'")
    memo_at, _ = text.require(r"^\s*Memo\.", "its last line, 'Memo.'")
    for index, divisor in ((scale_at, scale[3]), (rate_at, rate[1])):
        if not to_number(divisor) > 0:
            raise text.error(index, f"{divisor} must be above zero", "Download the record again, unedited.")

    counts, dt = text.values(memo_at + 1), 1 / to_number(rate[1])
    if counts.size == 0 or counts.size * dt <= to_number(duration[1]) - 1:  # the duration is in whole seconds
        problem = f"the header announces {duration[1]} s but {counts.size * dt:g} s follow"
        raise text.error(duration_at, problem, "The file is cut: download it again.")
    samples = (counts - counts.mean()) * (to_number(scale[1]) / to_number(scale[3]))
    name = _KIKNET.get(direction[1], direction[1])
    origin = text.find(r"^\s*Origin Time\s+(\d{4})/(\d\d)")
    return [
        Channel(
            name,
            samples,
            scale[2],
            dt,
            bool(names_vertical(name)),
            "-".join(origin[1].groups()) if origin else "",
        )
    ]
