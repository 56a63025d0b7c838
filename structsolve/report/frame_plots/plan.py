"""Which pictures a frame gets, what their files are called, and what is left out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from structsolve.model.curves import QUANTITIES
from structsolve.model.frame_digest import ENVELOPED, Envelope, FrameDigest
from structsolve.model.structure import Structure
from structsolve.report.frame_plots.diagrams import diagram_picture
from structsolve.report.frame_plots.graphs import influence_picture, member_picture
from structsolve.report.frame_plots.loads import load_picture
from structsolve.report.frame_plots.model import model_picture
from structsolve.report.frame_plots.shapes import deflection_picture, mode_picture
from structsolve.report.frame_plots.traces import Trace, sample
from structsolve.report.frame_plots.view import View
from structsolve.report.frame_plots.wording import number, short
from structsolve.report.loss import loss_picture

MOST_OF_A_KIND = ((500, 6), (5000, 3), (np.inf, 1))
"""Up to so many members, so many cases and trains are pictured."""
MOST_MEMBERS = 4
MOST_INFLUENCE_LINES = 12
_STEMS = {"N": "axial", "V": "shear", "M": "moment"}
_SOLVERS = {"fem": "the stiffness method", "pinn": "the networks"}


class Picture(NamedTuple):
    """A file's name, the heading that it goes under in the report, and what draws it."""

    name: str
    group: str
    draw: Callable[[], bytes]


class Plan:
    """The pictures of a structure and its loads, in the order of the report. None is drawn yet.

    Attributes:
        left_out: A sentence for each kind of picture that was cut short.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure, self.view = structure, View(structure)
        self.most = next(most for members, most in MOST_OF_A_KIND if len(structure.lengths) <= members)
        self.pictures: list[Picture] = []
        self.left_out: list[str] = []
        cases = structure.loads.cases
        self._add("Model and loads", partial(model_picture, structure), "model")
        for case in self._first(range(len(cases)), self.most, "Loads are drawn for the first {} load cases."):
            draw = partial(load_picture, self.view, case)
            self._add("Model and loads", draw, "loads", *self._case_in_name(cases[case]))

    def files(self) -> dict[str, bytes]:
        return {picture.name: picture.draw() for picture in self.pictures}

    def _add(self, group: str, draw: Callable[[], bytes], *parts: str) -> None:
        """Add a picture under a name that every file system takes, and that differs by more than case."""
        plain = (unicodedata.normalize("NFKD", part).encode("ascii", "ignore").decode() for part in parts)
        stem = "-".join(re.sub(r"[^A-Za-z0-9_-]+", "_", part)[:40] or "_" for part in plain)
        taken = {picture.name.lower() for picture in self.pictures}
        name, copy = f"{stem}.png", 1
        while name.lower() in taken:
            copy += 1
            name = f"{stem}.{copy}.png"
        self.pictures.append(Picture(name, group, draw))

    def _case_in_name(self, case: str) -> tuple[str, ...]:
        return (case,) if len(self.structure.loads.names) > 1 else ()

    def _first(self, things: Iterable, most: int, sentence: str) -> list:
        every = list(things)
        if len(every) > most:
            self.left_out.append(sentence.format(f"{most} of {len(every):,}"))
        return every[:most]


class ResultPlan(Plan):
    """The same, followed by the pictures of the results."""

    def __init__(self, digest: FrameDigest) -> None:
        result = digest.result
        super().__init__(result.structure)
        self.digest = digest
        # A case's curves are large, so only those in use are kept.
        self._curves = lru_cache(1)(lambda name: result.cases[name].curves())
        self._reference = lru_cache(1)(
            lambda name: digest.reference.cases[name].curves() if digest.reference else None
        )
        self._rings = f"Rings: {_SOLVERS[digest.reference.method]}." if digest.reference else ""
        self._enveloped = tuple(self.structure.loads.combinations or digest.cases)
        self._add_cases()
        self._add_envelopes()
        self._add_members()
        self._add_modes()
        if digest.influence and (wanted := self.structure.analysis.influence):
            sentence = "The first {} influence lines are drawn; influence.csv has all."
            for index in self._first(range(len(wanted.responses)), MOST_INFLUENCE_LINES, sentence):
                draw = partial(influence_picture, self.structure, digest.influence, wanted.route, index)
                self._add("Influence lines", draw, "influence", wanted.responses[index].name)
        self._add("Loss history", partial(loss_picture, result.history), "loss")

    def _extremes(self, case: str, quantity: str) -> np.ndarray:
        return self.digest.cases[case].extremes[:, ENVELOPED.index(quantity)]

    def _sizes(self, quantity: str) -> np.ndarray:
        """Return (enveloped cases, members) largest magnitudes."""
        return np.array(
            [np.abs(self._extremes(name, quantity)[:, ::2]).max(axis=1) for name in self._enveloped]
        )

    def _add_cases(self) -> None:
        names = list(self.digest.cases)
        if len(names) > self.most:
            ranks = [np.argsort(-self._sizes(quantity).max(axis=1), kind="stable") for quantity in "MNVw"]
            ranked = dict.fromkeys([*(self._enveloped[row] for row in np.ravel(ranks, "F")), *names])
            sentence = "Diagrams are drawn for {} cases and combinations, by largest M, then N, V and w."
            chosen = self._first(ranked, self.most, sentence)
            names = [name for name in names if name in chosen]
        for name in names:
            group, suffix = "Results" + self.view.case_suffix(name), self._case_in_name(name)
            self._add(group, partial(self._deflection, name), "deflection", *suffix)
            for quantity in "MVN":
                self._add(group, partial(self._diagram, name, quantity), _STEMS[quantity], *suffix)

    def _deflection(self, case: str) -> bytes:
        reference = self._reference(case) if self.view.roomy else None
        note = self._rings if reference else ""
        return deflection_picture(self.view, self.view.case_suffix(case), self._curves(case), reference, note)

    def _diagram(self, case: str, quantity: str) -> bytes:
        view, extremes, column = self.view, self._extremes(case, quantity), QUANTITIES.index(quantity)
        rings = None
        if view.crowded:
            traces = [
                Trace(np.arange(len(extremes)), extremes[:, side + 1], extremes[:, side]) for side in (0, 2)
            ]
        else:
            member, share, (values,) = sample(self._curves(case).only(quantity), view.samples)
            values = values.clip(extremes[member, 0], extremes[member, 2])  # which are free of round-off
            traces = [Trace(member, share, values).with_extremes(extremes)]
            if view.roomy and (reference := self._reference(case)):
                rings = Trace(*view.ring_places, reference.at(*view.ring_places)[:, column])
        return diagram_picture(
            view, quantity, view.case_suffix(case), traces, self._rings if rings else "", rings
        )

    def _add_envelopes(self) -> None:
        patterned = bool(self.structure.analysis.patterns)
        if self.digest.envelope and (len(self._enveloped) > 1 or patterned):
            for quantity in "MVN":
                draw = partial(self._envelope, self.digest.envelope, quantity)
                self._add("Envelopes", draw, "envelope", _STEMS[quantity])
        trains = self._first(
            self.structure.analysis.trains, self.most, "The first {} trains are drawn; moving.csv has all."
        )
        for train in trains:
            beside = f", with {short(train.beside)}" if train.beside else ""
            note = (
                f"Bounds over every position of the train{beside}, joined by straight lines between stations."
            )
            for quantity in "MVN":
                bounds = _bounds(self.digest.trains[train.name], quantity)
                draw = partial(
                    diagram_picture, self.view, quantity, f": train {short(train.name)}", bounds, note
                )
                self._add(f"Train {train.name}", draw, "moving", _STEMS[quantity], train.name)

    def _envelope(self, envelope: Envelope, quantity: str) -> bytes:
        low, high = _bounds(envelope, quantity)
        kind = "combinations" if self.structure.loads.combinations else "load cases"
        if self.structure.analysis.patterns:
            note = f"Bounds over the {kind} and load patterns, at the stations: a peak between two is missed."
        else:
            note = f"Bounds over {len(self._enveloped)} {kind}, at the stations and at the true peaks."
            every = np.array([self._extremes(name, quantity) for name in self._enveloped])
            members = np.arange(every.shape[1])
            least = every[every[..., 0].argmin(axis=0), members]
            most = every[every[..., 2].argmax(axis=0), members]
            low = low.with_points(members, least[:, 1], least[:, 0])
            high = high.with_points(members, most[:, 3], most[:, 2])
        return diagram_picture(self.view, quantity, ": envelope", (low, high), note)

    def _add_members(self) -> None:
        if not self._enveloped:
            return
        moments, forces = self._sizes("M"), self._sizes("N")
        order = np.lexsort((-forces.max(axis=0), -moments.max(axis=0)))
        sentence = "Curves are drawn for {} members: those with the largest M, or failing that N."
        for member in sorted(self._first(order.tolist(), min(self.most, MOST_MEMBERS), sentence)):
            case = self._enveloped[np.lexsort((-forces[:, member], -moments[:, member]))[0]]
            self._add(
                "Members", partial(self._member, member, case), "member", self.structure.members.names[member]
            )

    def _member(self, member: int, case: str) -> bytes:
        structure = self.structure
        first, second = (short(structure.nodes.names[node]) for node in structure.members.nodes[member])
        heading = (
            f"Member {short(structure.members.names[member])}{self.view.case_suffix(case)}",
            f"From {first} to {second}, in member axes. Loads are recovered from the slopes of V and N; "
            f"dashes: as applied. {self._rings}",
        )
        factors = structure.loads.factors[:, structure.loads.names.index(case)]
        solved = self.digest.result.cases[case]
        return member_picture(
            structure, member, heading, solved, self._curves(case), factors, self._reference(case)
        )

    def _add_modes(self) -> None:
        result, most = self.digest.result, max(self.most, 3)
        buckled = sorted(
            (shape.value, order, mode, case, shape.curves)
            for order, (case, shapes) in enumerate(result.buckling.items())
            for mode, shape in enumerate(shapes, 1)
        )
        sentence = "The lowest {} buckling modes are drawn; buckling.csv has all their factors."
        for factor, _, mode, case, curves in self._first(buckled, most, sentence):
            title, note = (
                f"Buckling mode {mode}{self.view.case_suffix(case)}",
                f"Critical load factor {number(factor)}.",
            )
            draw = partial(mode_picture, self.view, title, note, curves)
            self._add("Buckling", draw, "buckling", *self._case_in_name(case), str(mode))
        sentence = "The lowest {} natural modes are drawn; modes.csv has all their frequencies."
        for mode, shape in self._first(enumerate(result.modes, 1), most, sentence):
            x, y = (100 * share for share in shape.participation or (0, 0))
            note = (
                f"{number(shape.value)} Hz, period {number(1 / shape.value)} s. "
                f"Effective mass {x:.1f}% in x and {y:.1f}% in y."
            )
            draw = partial(mode_picture, self.view, f"Natural mode {mode}", note, shape.curves)
            self._add("Natural modes", draw, "mode", str(mode))


def _bounds(envelope: Envelope, quantity: str) -> list[Trace]:
    column, (member, share, _) = envelope.quantities.index(quantity), envelope.stations
    return [Trace(member, share, bound[:, column]) for bound in (envelope.members.low, envelope.members.high)]
