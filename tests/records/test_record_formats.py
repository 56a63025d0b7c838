import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsolve.inputs.records import RecordOptions, open_record, read_motion, read_record
from structsolve.model.errors import InputError
from tests.records.record_layouts import DT, GAL, TIME, G, csmip, esm, knet, peer, smc, table, wrapped

SI = GAL / 100
ROWS = np.arange(GAL.size)


@pytest.fixture
def save(tmp_path):
    def write(text, name="record.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def commas(text):
    return text.replace(".", ",")


SELF_DESCRIBING = {
    "peer west2": peer(),
    "peer nga1": peer(size=f"{GAL.size}    0.0100    NPTS, DT"),
    "peer touching": peer(form="12.5E"),
    "peer fortran exponent": peer().replace("E-0", "D-0").replace("E+0", "D+0"),
    "peer padded": peer(size=f"NPTS= {GAL.size}, dt= .01", values=np.append(G, [0, 0])),
    "peer footer": peer() + "*** End Data ***\n",
    "smc": smc(),
    "csmip": csmip(["Long"]),
    "esm": esm(),
    "csv": table("time [s],acceleration [cm/s2]\n", "{:.2f},{}", TIME, GAL),
    "csv suffixes": table("time_s,accel_g\n", "{:.2f},{}", TIME, G),
    "csv milliseconds": table("t (ms),a (gal)\n", "{},{}", ROWS * 10, GAL),
    "csv units row": table("Time,Accel\n(s),(m/s^2)\n", "{:.2f},{}", TIME, SI),
    "csv time last": table("a [gal],time [s]\n", "{},{:.2f}", GAL, TIME),
    "csv row numbers": table(",time,acc [gal]\n", "{},{:.2f},{}", ROWS, TIME, GAL),
    "csv remarks": table("t [s],note,a [gal],spare\n", "{:.2f},checked,{},", TIME, GAL),
    "csv dates": table("dt = 0.01 s\nstamp,a [gal]\n", "2020-01-01 10:00:{:05.2f},{}", TIME, GAL),
    "csv with velocity": table("t [s],a [gal],v [cm/s],Displ\n", "{:.2f},{},{},{}", TIME, GAL, SI, G),
    "semicolons": commas(table("Run 3;\n;\nZeit (s);Beschleunigung (m/s²)\n", "{:.2f};{:.4f}", TIME, SI))
    + ";\n",
    "quoted commas": commas(table('"t [s]","a [gal]"\n', '"{:.2f}","{}"', TIME, GAL)),
    "blanks and commas": commas(table("Time (s)  Accel (gal)\n", "{:.2f} {}", TIME, GAL)),
    "tabs": table("Frequency range: 0.1-25 Hz\nTime[s]\tAccel[g]\n", "{:.2f}\t{}", TIME, G),
    "comment titles": table("# 2001 event\n# time(s) acc(in/s/s)\n", "{:.2f} {}", TIME, SI / 0.0254),
    "stated step": table("Time step: 10 ms\nUnits: cm/sec/sec\n", "{}", GAL),
    "stated rate": table("# sampling rate = 100 Hz\n# PGA (g) 0.3\nacceleration in mg\n", "{}", G * 1000),
    "stated in cells": table("station,A\ndt,0.01\nunit,gal\n", "{:.2f},{}", TIME + 5, GAL),
    "count and time": table(f"UNITS OF G\nNPTS= {GAL.size}, DT= .01 SEC\n", "{:.2f} {}", TIME, G),
    "stated count": f"npts: {GAL.size}\ndt: 0.01\nunits: gal\n" + wrapped(GAL, "10.2f", 6),
}
SAVINGS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\x1a",
    "doubled returns": lambda text: text.replace("\n", "\r\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "upper case": lambda text: text.upper(),
    "title and padding": lambda text: "My copy\n\n" + text.replace("\n", "  \n") + "\n\n",
}


@pytest.mark.parametrize("name", SELF_DESCRIBING)
def test_every_layout_gives_the_same_motion_however_it_is_saved(save, name):
    for saving in SAVINGS.values():
        motion = read_motion(save(saving(SELF_DESCRIBING[name])))
        assert motion.dt == pytest.approx(DT, rel=1e-9)
        # The shortest field keeps five digits.
        np.testing.assert_allclose(motion.acceleration, SI, atol=1e-4)


def test_a_squared_sign_from_a_windows_code_page_is_understood(save):
    text = table("t [s];a [m/s²]\n", "{:.2f};{}", TIME, SI)
    np.testing.assert_allclose(read_motion(save(text.encode("cp1252"))).acceleration, SI)


def test_knet_counts_lose_their_offset(save):
    np.testing.assert_allclose(read_motion(save(knet())).acceleration, SI - SI.mean(), atol=1e-6)


def test_csmip_values_that_fill_their_fields(save):
    text = csmip(["Tran"])
    assert read_motion(save(text)).acceleration == pytest.approx(np.abs(SI) * 10)


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        (table("", "{:.2f} {}", TIME, G), {"unit": "g"}),
        (table("peak 0.3 g\n", "{}", G), {"unit": "g", "dt": DT}),
        (commas(table("", "{:.7f}", G)), {"unit": "G", "dt": DT}),
        (table("", "{} {}", ROWS + 1, GAL), {"unit": "cm/s^2", "dt": DT}),
        (wrapped(G, "15.7E", 5), {"unit": "g", "dt": DT, "layout": "wrapped"}),
        ("Kobe record\n" + wrapped(G, "15.7E", 2), {"unit": "g", "dt": DT, "layout": "wrapped"}),
        (table("", "{} {}", G / 2, G), {"unit": "g", "dt": DT, "layout": "columns", "channel": "2"}),
        (table("t,NS,EW\n", "{:.2f},{},{}", TIME, G / 2, G), {"unit": "g", "channel": "e-w"}),
        (esm(unit=""), {"unit": "gal"}),
    ],
    ids=range(9),
)
def test_nothing_is_guessed(save, text, needs):
    path = save(text, "quake_g_0.01.txt")
    np.testing.assert_allclose(read_motion(path, RecordOptions(**needs)).acceleration, SI, atol=1e-5)
    for option in needs:
        with pytest.raises(InputError, match=f"--{option}"):
            read_motion(path, RecordOptions(**{key: needs[key] for key in needs if key != option}))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (peer("UP"), "a.AT2"),
        (peer("DWN (USGS STATION 117)"), "a.AT2"),
        (peer("HNZ"), "a.AT2"),
        (peer("V"), "a.AT2"),
        (smc(tilt=0, component="0"), "a.smc"),
        (smc(tilt=-32768, component="up"), "a.smc"),
        (csmip(["Up"]), "a.V2"),
        (knet("U-D"), "a.txt"),
        (knet("6"), "a.txt"),
        (esm("HNZ"), "a.asc"),
        (table("t [s],vertical [g]\n", "{:.2f},{}", TIME, G), "a.csv"),
        (table("t [s],acc_z [g]\n", "{:.2f},{}", TIME, G), "a.csv"),
        (table("Component: UP\nt [s],a [g]\n", "{:.2f},{}", TIME, G), "a.csv"),
        (table("t [s],a [g]\n", "{:.2f},{}", TIME, G), "ELC-UP.csv"),
    ],
    ids=range(14),
)
def test_a_vertical_channel_is_listed_but_never_shakes_a_building(save, text, name):
    path = save(text, name)
    assert [motion.vertical for motion in open_record(path).motions()] == [True]
    assert read_record(path) == ()
    for options in (RecordOptions(), RecordOptions(channel="1")):
        with pytest.raises(InputError, match="is vertical"):
            read_motion(path, options)


def test_channels_are_chosen_by_number_or_name(save):
    path = save(csmip())
    assert [motion.channel for motion in read_record(path)] == ["90 Deg", "360 Deg"]
    for channel, divisor in (("3", 3), ("360", 3), ("090", 1), ("90 deg", 1)):
        assert read_motion(path, RecordOptions(channel=channel)).pga == pytest.approx(abs(SI).max() / divisor)
    with pytest.raises(InputError, match=r"Choose from 1 \(90 Deg\), 2 \(Up\)"):
        read_motion(path, RecordOptions(channel="east"))


def test_three_unmarked_columns_may_hide_a_vertical_one(save):
    path, options = save(table("", "{:.2f} {} {} {}", TIME, G, G, G)), RecordOptions(unit="g")
    assert len(open_record(path, options).motions()) == 3
    with pytest.raises(InputError, match="--channel"):
        read_record(path, options)


def edited(text, number, line):
    lines = text.split("\n")
    lines[number - 1 : number] = [] if line is None else [line]
    return "\n".join(lines)


CSV = SELF_DESCRIBING["csv"]


@pytest.mark.parametrize(
    ("text", "options", "message", "line"),
    [
        (edited(peer(), 20, None), {}, "announces 203 values but 198", 5),
        (peer(size="NPTS= 200, DT= .01"), {}, "announces 200 values but 203", 5),
        (edited(peer(), 7, " 0.1 0.2 O.3 0.4 0.5"), {}, "'O.3' is not a finite number", 7),
        (peer(quantity="VELOCITY"), {}, "holds velocity", 3),
        (peer(), {"dt": 0.02}, "time step is 0.01 s, but --dt", None),
        (peer(), {"unit": "gal"}, "unit is G, but --unit", None),
        (peer(), {"unit": "cm/s"}, "not a unit of acceleration", None),
        (smc("3 VELOCITY"), {}, "holds velocity", 1),
        (smc(rate=1.7e38), {}, "unevenly spaced", 18),
        (esm(kind="ACCELERATION RESPONSE SPECTRUM"), {}, "holds acceleration response spectrum", 8),
        (knet(seconds=60), {}, "announces 60 s", 4),
        (csmip()[:1500], {}, "announces 203 values", 13),
        (edited(CSV, 50, None), {}, "steps by 0.02 here", 50),
        (edited(CSV, 50, "0.48,nan"), {}, "'nan' is not a finite number", 50),
        (edited(CSV, 50, "0.48,"), {}, "1 values where the others have 2", 50),
        (edited(CSV, 2, "about 0,1.5"), {}, "'about 0' is not", 2),
        (edited(CSV, 2, "0.00,#REF"), {}, "'#REF' is not", 2),
        (edited(CSV, 2, "#DIV/0!,1.5"), {}, "'#DIV/0!' is not", 2),
        (edited(table("", "{}", G), 9, "#N/A"), {"unit": "g", "dt": DT}, "'#N/A' is not", 9),
        (CSV + "max,310.5\n", {}, "'max' is not", 205),
        (table("t [s],velocity [m/s]\n", "{:.2f},{}", TIME, G), {}, "holds 'velocity'", 2),
        (table("Period (s),Sa (g)\n", "{:.2f},{}", TIME, abs(G)), {}, "holds 'period'", 2),
        (table("", "{}", GAL), {"unit": "g", "dt": DT}, "no ground motion reaches", None),
        (table("", "{}", G), {"unit": "g", "dt": 10}, "outside", None),
        ("1,5\n2,7\n9,4\n", {"unit": "gal", "dt": DT}, "decimal comma", 3),
        (CSV.encode("utf-16"), {}, "not UTF-8 text", None),
        ("", {}, "no rows of numbers", None),
        ("0\n" * 1_000_001, {}, "over 1,000,000 lines", None),
    ],
    ids=range(28),
)
def test_faults_are_named_with_their_line(save, text, options, message, line):
    with pytest.raises(InputError, match=message) as caught:
        read_motion(save(text), RecordOptions(**options))
    assert caught.value.line == line


JUNK = [
    "",
    " ",
    "\n",
    ",",
    ";",
    "\t",
    '"',
    "-",
    "0",
    "9" * 12,
    "e",
    "e999",
    ".",
    "nan",
    "é",
    "\0",
    "(",
    "[g]",
]


@settings(max_examples=600)
@given(
    st.sampled_from([*SELF_DESCRIBING.values(), knet(), csmip()]),
    st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 40, 10**5]), st.sampled_from(JUNK)), max_size=4
    ),
    st.sampled_from(
        [RecordOptions(), RecordOptions(DT, "g", "1", "wrapped"), RecordOptions(layout="columns")]
    ),
)
def test_damaged_files_are_read_or_refused(tmp_path_factory, text, edits, options):
    for where, cut, junk in edits:
        at = int(where**3 * len(text))  # mostly in the header
        text = text[:at] + junk + text[at + cut :]
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_bytes(text.encode())
    with contextlib.suppress(InputError):
        assert all(motion.pga_g <= 10 for motion in open_record(path, options).motions())
