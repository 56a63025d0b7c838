"""A seeded generator of plausibly designed buildings, as the content of building files.

Members are sized by the portal method for gravity and a triangular lateral load. That gives the proportions
of real designs, and is no check to any code. Units are m and kN.
"""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np

SYSTEMS = {"concrete frame": 0.42, "frame and walls": 0.2, "steel frame": 0.16, "braced steel": 0.22}
_FRAME_SHARE = 0.4  # of the lateral load, where walls or braces take the rest
_FRAME_WEIGHT = 2.0  # kPa

Entry = dict[str, Any]


@dataclass(frozen=True)
class Sample:
    """A building file's content, its structural system, and what makes it irregular."""

    document: Entry
    system: str
    irregularities: tuple[str, ...]


def sample_building(seed: int, index: int) -> Sample:
    """Return one building of a series: 2 to 12 storeys, of which about half are irregular."""
    return _Designer(np.random.default_rng([seed, index])).sample()


def _point(x: int, y: int) -> str:
    return f"{ascii_uppercase[y]}{x + 1}"


def _rounded(value: float, step: float = 0.001) -> float:
    return round(float(np.ceil(value / step) * step), 6)


class _Designer:
    """Draws a building's layout and its designer's habits, and then sizes it storey by storey."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random, uniform = random, random.uniform
        self.system = str(random.choice(list(SYSTEMS), p=list(SYSTEMS.values())))
        self.concrete = self.system in ("concrete frame", "frame and walls")
        self.count = count = int(random.integers(2, 13))
        self.bays = [int(random.integers(2, 4 + (count < 9) + (count < 5))), int(random.integers(1, 4))]
        self.bays[1] = max(self.bays[1], 2 * (count > 7))
        self.spans = [np.full(bays, uniform(4.2, 7.5)) for bays in self.bays]
        self.heights = np.full(count, uniform(2.9, 4.2) if random.random() < 0.85 else uniform(4.2, 5.2))
        self.heights[0] *= uniform(1, 1.2)
        self.irregularities: list[str] = []
        self.notch = [int(random.integers(1, max(2, bays))) for bays in self.bays]
        self.is_l = self.bays[1] > 1 and self._irregular("L plan", 0.25)
        self.setback = int(random.integers(1, count)) if self._irregular("setback", 0.2) else count
        if self._irregular("soft storey", 0.17):
            self.heights[0] = min(self.heights[1] * uniform(1.35, 1.7), 6.5)
        braced = self.system in ("frame and walls", "braced steel")
        self.stiffened = [(0, 1), (0, 1), (0,), (1,)][random.integers(4)] if braced else ()
        self.one_sided = braced and self._irregular("one-sided", 0.25)
        for axis, spans in enumerate(self.spans):
            spans *= uniform(0.75, 1.15, len(spans)) if random.random() < 0.4 else 1
            if axis in self.stiffened and self.concrete:
                spans[0] = uniform(2.2, 3 + 0.3 * count)
        self.slab, self.load = uniform(0.11, 0.2 if self.concrete else 0.14), uniform(1.5, 4.5)
        self.pressure = 24 * self.slab + self.load + _FRAME_WEIGHT * (1 if self.concrete else 0.3)
        self.fc = 1e3 * random.choice([20, 25, 30, 35, 40, 50])
        self.fy = 1e3 * random.choice([300, 400, 420, 500] if self.concrete else [235, 275, 355])
        self.base_shear = uniform(0.08, 0.24) * (4 / count) ** 0.4
        self.strong_column, self.axial_ratio = uniform(1.0, 1.8), uniform(0.12, 0.32)
        self.slenderness, self.steel_ratio = uniform(8, 13), uniform(0.01, 0.025)
        self.oblong = uniform(0.75, 1.35) if random.random() < 0.3 else 1.0
        self.boxes, self.hinged = random.random(2) < 0.5
        self.wall = {"thickness": _rounded(uniform(0.18, 0.32)), "bars": {"ratio": uniform(0.003, 0.012)}}
        self.restrained = random.random() < 0.3
        self.pattern = str(
            random.choice(["chevron", "diagonal"] if self.restrained else ["x", "x", "chevron"])
        )

    def _irregular(self, name: str, chance: float) -> bool:
        drawn = bool(self.random.random() < chance)
        self.irregularities += [name] * drawn
        return drawn

    def sample(self) -> Sample:
        plans = [self._plan(storey) for storey in range(self.count)]
        weights = self.pressure * np.array([np.outer(*self.spans)[plan].sum() for plan in plans])
        forces = weights * self.heights.cumsum()
        shears = self.base_shear * weights.sum() * forces[::-1].cumsum()[::-1] / forces.sum()
        sections: Entry = {"wall": self.wall} if self.stiffened and self.concrete else {}
        storeys, alike, tier = [], int(self.random.integers(2, 5)), 0
        for storey, plan in enumerate(plans):
            if storey % alike == 0:
                tier = storey
                sized = self._sections(storey, plan, shears[storey])
                sections |= {f"{name} {tier}": section for name, section in sized.items()}
            storeys.append(self._storey(storey, tier))
        materials = {"steel": {"type": "steel", "fy": f"{self.fy / 1e3:g} MPa"}}
        if self.concrete:
            materials["concrete"] = {"type": "concrete", "fc": f"{self.fc / 1e3:g} MPa"}
        usual = 0.05 if self.concrete else 0.02
        document = {
            "title": ", ".join([f"{self.count}-storey {self.system}", *self.irregularities]),
            "units": {"length": "m", "force": "kN"},
            "materials": materials,
            "sections": sections,
            "grid": {
                axis: [0, *s.cumsum().round(2).tolist()] for axis, s in zip("xy", self.spans, strict=True)
            },
            "storeys": storeys,
            "damping": float(self.random.choice([usual, usual, 0.02, 0.03, 0.04, 0.05])),
        }
        return Sample(document, self.system, tuple(self.irregularities))

    def _plan(self, storey: int) -> np.ndarray:
        """Return which of the (x, y) bays a storey has."""
        plan = np.ones(self.bays, bool)
        plan[self.notch[0] :, self.notch[1] :] = not self.is_l
        plan[self.notch[0] :] &= storey < self.setback
        return plan

    def _storey(self, storey: int, tier: int) -> Entry:
        (nx, ny), (i, j) = self.bays, self.notch
        corners = [(nx, 0), (nx, j), (i, j), (i, ny)] if self.is_l else [(nx, 0), (nx, ny)]
        corners = [(i, 0), (i, ny)] if storey >= self.setback else corners
        hinged = [axis for axis in self.stiffened if self.hinged and not self.concrete]
        entry: Entry = {
            "height": round(float(self.heights[storey]), 2),
            "outline": [_point(*corner) for corner in [(0, 0), *corners, (0, ny)]],
            "columns": f"column {tier}",
            "beams": [
                {
                    "along": name,
                    "section": f"beam {name} {tier}",
                    "ends": "hinge" if axis in hinged else "rigid",
                }
                for axis, name in enumerate("xy")
            ],
            "slab": _rounded(self.slab),
            "load": round(self.load * (0.7 if storey == self.count - 1 else 1), 2),
        }
        last = i if self.setback < self.count else nx
        places = [[((0, y), (1, y)) for y in (0, ny)], [((x, 0), (x, 1)) for x in (last, 0)]]
        panels = []
        for axis in self.stiffened:
            bracing = {"pattern": self.pattern, "buckling": "restrained" if self.restrained else "free"}
            kind = (
                {"section": "wall"} if self.concrete else {"section": f"brace {'xy'[axis]} {tier}", **bracing}
            )
            sides = places[axis][: 1 if self.one_sided and axis == self.stiffened[0] else 2]
            panels += [{"between": [_point(*end) for end in ends], **kind} for ends in sides]
        return entry | ({"walls" if self.concrete else "braces": panels} if panels else {})

    def _sections(self, storey: int, plan: np.ndarray, shear: float) -> Entry:
        # Sized as if the storey were of the usual height, so that a tall one is soft.
        height, columns = self.heights[1], plan.sum() + plan.any(axis=0).sum() + plan.any(axis=1).sum() + 1
        shares = [_FRAME_SHARE if axis in self.stiffened else 1 for axis in (0, 1)]
        moment = self.strong_column * max(shares) * shear * height / 2 / columns
        bay = self.spans[0].mean() * self.spans[1].mean() * (0.55 if self.bays[1] == 1 else 1)
        sections = {"column": self._column(self.pressure * bay * (self.count - storey), moment)}
        for axis, name in enumerate("xy"):
            span, beams = self.spans[axis].max(), plan.sum() + plan.any(axis=1 - axis).sum()
            gravity = self.pressure * self.spans[1 - axis].mean() / 2 * span**2 / 12
            sections[f"beam {name}"] = self._beam(span, gravity, shares[axis] * shear * height / 2 / beams)
            if axis in self.stiffened and not self.concrete:
                run = self.spans[axis][0] / (2 if self.pattern == "chevron" else 1)
                working = 2 * (1.2 if not self.restrained else 2 if self.pattern == "chevron" else 1)
                area = 1.4 * shear * np.hypot(run, height) / run / working / self.fy
                d = max(np.sqrt(area / 0.12), 0.06)
                sections[f"brace {name}"] = {"shape": "tube", "d": _rounded(d), "t": _rounded(d / 25, 1e-4)}
        return sections

    def _column(self, force: float, moment: float) -> Entry:
        if self.concrete:
            resisted = 0.06 * self.fc + 0.33 * self.steel_ratio * self.fy  # times the size cubed
            size = max(np.sqrt(force / self.axial_ratio / self.fc), np.cbrt(moment / resisted), 0.33)
            b, h = _rounded(size * self.oblong**0.5, 0.025), _rounded(size / self.oblong**0.5, 0.025)
            return {"shape": "rectangle", "b": b, "h": h, "bars": {"ratio": _rounded(self.steel_ratio)}}
        # Drift governs steel frames, so they are about half as strong again as their load asks.
        modulus = 0.06 if self.boxes else 0.04
        size = max(
            np.sqrt(force / self.axial_ratio / self.fy / 0.17), np.cbrt(2 * moment / self.fy / modulus)
        )
        size = _rounded(max(size, 0.2), 0.01)
        if self.boxes:
            return {"shape": "box", "b": size, "h": size, "t": _rounded(size / 22)}
        return {
            "shape": "i",
            "b": size,
            "h": size,
            "tf": _rounded(0.063 * size),
            "tw": _rounded(0.037 * size),
        }

    def _beam(self, span: float, gravity: float, sway: float) -> Entry:
        if self.concrete:
            h = _rounded(max(span / self.slenderness, np.cbrt((gravity + sway) / 2000), 0.4), 0.05)
            b = _rounded(max(0.25, h / 2), 0.05)
            top = max((gravity + sway) / (0.8 * h * self.fy), 0.004 * b * h)
            bottom = max(sway / (0.8 * h * self.fy), 0.55 * top)
            bars = {"top": _rounded(top, 1e-5), "bottom": _rounded(bottom, 1e-5)}
            return {"shape": "rectangle", "b": b, "h": h, "bars": bars}
        # The first term covers a hinged beam.
        need = max(2.5 * gravity, 1.3 * (gravity + 1.5 * sway))
        h = _rounded(max(np.cbrt(need / self.fy / 0.0195), span / 20), 0.01)
        return {
            "shape": "i",
            "b": _rounded(0.42 * h),
            "h": h,
            "tf": _rounded(0.035 * h),
            "tw": _rounded(0.021 * h),
        }
