"""The built-in engine against stored results of OpenSees, and OpenSees itself where it is installed."""

import sys

import numpy as np
import pytest

from structsolve.mechanics.nonlinear.engine import Engine
from structsolve.mechanics.nonlinear.opensees import OpenSeesEngine, load_opensees
from structsolve.model.building_response import storey_peaks
from structsolve.model.errors import InputError
from tests.engine.building_files import document, loaded, misfit, shaking, storey
from tests.engine.store_opensees import CASES, KEPT, STORED, case


@pytest.mark.parametrize("name", CASES)
def test_histories_match_stored_results(name):
    structure, ground = case(name)
    response, stored = Engine(structure).integrate(ground, 0.01, joints=True, substeps=1), np.load(STORED)
    assert storey_peaks(structure.building, response).drift.max() > 0.02
    # The two engines solve the same equations, so only their tolerances part them.
    assert misfit(response.floors[KEPT], stored[f"{name}/floors"]) < 0.003
    assert misfit(response.absolute_accelerations[KEPT], stored[f"{name}/accelerations"]) < 0.01
    assert misfit(response.joints()[::100, :, 2:5], stored[f"{name}/joints"][:, :, 2:5]) < 0.01


def test_both_engines_see_the_same_collapse(tmp_path):
    try:
        load_opensees()
    except InputError:
        pytest.skip("OpenSeesPy is not installed")
    structure = loaded(tmp_path, document([storey(load="30 kPa")], collapse_drift=0.04))
    ours, theirs = (engine(structure).integrate(shaking(15.0), 0.01) for engine in (Engine, OpenSeesEngine))
    assert ours.status == theirs.status == "collapsed"
    assert misfit(ours.floors, theirs.floors) < 0.003


def test_missing_opensees_is_explained(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "openseespy.opensees", None)
    monkeypatch.setitem(sys.modules, "openseespy", None)
    result = cli("seismic", "simulate", "office4", "generated:1", "--engine", "opensees")
    assert result.exit_code == 2
    assert "pip install '.[opensees]'" in result.stderr
