"""Where along the members results are tabulated."""

import numpy as np

from structsolve.mechanics.plane.mesh import share_of
from structsolve.model.curves import places
from structsolve.model.frame_digest import Stations
from structsolve.model.structure import Structure

_SAME_PLACE = 1e-9


def stations_with_jumps(members: np.ndarray, count: int, member: np.ndarray, share: np.ndarray) -> Stations:
    """Return `count` equal steps on each of the members, and two stations at each jump inside one."""
    inside = (share > 0) & (share < 1)
    jumps = np.unique(places(member, share)[inside])
    even = places(members[:, None], np.linspace(0, 1, count)).ravel()
    nearest = np.rint(jumps.imag * (count - 1)).astype(int)
    replaced = (abs(nearest / (count - 1) - jumps.imag) < _SAME_PLACE) & (nearest % (count - 1) > 0)
    even = np.delete(even, (np.searchsorted(members, jumps.real) * count + nearest)[replaced])
    keys = np.concatenate([jumps, jumps, even])
    order = np.argsort(keys, kind="stable")
    return Stations(keys.real[order].astype(int), keys.imag[order], order < len(jumps))


def case_stations(structure: Structure, count: int, acting: np.ndarray) -> Stations:
    """Return the stations on every member, given whether each load case acts."""
    points = structure.loads.points[acting[structure.loads.points["case"]]]
    share = share_of(points["at"], structure.lengths[points["member"]])
    return stations_with_jumps(np.arange(len(structure.lengths)), count, points["member"], share)
