"""Made-up records in each agency's layout, written from the format's field widths."""

import numpy as np

DT = 0.01
TIME = np.arange(203) * DT
GAL = np.round(310 * np.sin(2 * np.pi * 2.3 * TIME + 0.4) * np.exp(-((TIME - 0.9) ** 2)), 2)
G = GAL / 980.665


def wrapped(values, form, per_line):
    cells = [format(value, form) for value in values]
    return "".join("".join(cells[at : at + per_line]) + "\n" for at in range(0, len(cells), per_line))


def peer(
    component="090", size=None, form="15.7E", quantity="ACCELERATION", event="Madeup, 1/2/2001", values=G
):
    return (
        f"PEER NGA STRONG MOTION DATABASE RECORD\n{event}, Upper Dam (down abut), {component}\n"
        f"{quantity} TIME SERIES IN UNITS OF G\n{size or f'NPTS=  {len(values)}, DT=   .0100 SEC,'}\n"
        + wrapped(values, form, 5)
    )


def smc(kind="2 CORRECTED ACCELEROGRAM", tilt=90, component="270", rate=1 / DT):
    integers, reals = np.full(48, -32768), np.full(50, 1.7e38)
    integers[[12, 13, 15, 16]] = tilt, 270, 2, GAL.size
    reals[1] = rate
    text = [
        kind,
        "*",
        "XX01",
        "     2001  01  02    0304 Madeup, CA",
        "*",
        f"station = Town  component= {component}",
    ]
    samples = wrapped(GAL, "11.4E", 8).replace("E+0", "E+").replace("E-0", "E-")
    return (
        "\n".join(text + ["*"] * 5)
        + "\n"
        + wrapped(integers, "10d", 8)
        + wrapped(reals, "15.7E", 5)
        + "| 12 remarks\n|\n"
        + samples
    )


def csmip(directions=("90 Deg", "Up", "360 Deg")):
    def block(quantity, unit, values):
        head = f"  {values.size} points of {quantity} data equally spaced at  .010 sec, in {unit}. (8f10.5)\n"
        return head + wrapped(values, "10.5f", 8)

    return "".join(
        f"Corrected accelerogram   00001-X   Chan  {number}: {direction}   from\nMadeup Earthquake\n"
        f"Chan  {number}: {direction}             Location: Free field\n"
        f"  {GAL.size} points of instrument- and baseline-corrected accel, veloc and displ data\n"
        + wrapped(range(100), "5d", 16)
        + block("accel", "cm/sec2", np.abs(GAL) * 10 if direction == "Tran" else GAL / number)
        + block("veloc", "cm/sec", GAL / 9)
        + block("displ", "cm", GAL / 99)
        + f"/&  ----------  End of data for channel  {number}  ----------\n"
        for number, direction in enumerate(directions, 1)
    )


def knet(direction="N-S", seconds=2):
    keys = {
        "Origin Time": "2020/01/01 00:00:00",
        "Station Code": "XXX001",
        "Sampling Freq(Hz)": "100Hz",
        "Duration Time(s)": seconds,
        "Dir.": direction,
        "Scale Factor": "2000(gal)/8000000",
        "Memo.": "",
    }
    counts = np.round(GAL * 4000).astype(int) - 17000
    return "".join(f"{key:18}{value}\n" for key, value in keys.items()) + wrapped(counts, "9d", 8)


def esm(stream="HNN", kind="ACCELERATION", unit="cm/s^2"):
    keys = {
        "EVENT_NAME": "MADEUP",
        "EVENT_DATE_YYYYMMDD": "20010102",
        "SAMPLING_INTERVAL_S": DT,
        "NDATA": GAL.size,
        "STREAM": stream,
        "UNITS": unit,
        "HEADER_FORMAT": "DYNA 1.2",
        "DATA_TYPE": kind,
        "USER5": "",
    }
    return "".join(f"{key}: {value}\n" for key, value in keys.items()) + wrapped(GAL, ".6f", 1)


def table(header, row, *columns):
    return header + "".join(row.format(*cells) + "\n" for cells in zip(*columns, strict=True))
