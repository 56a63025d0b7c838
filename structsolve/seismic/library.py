"""Model files: the bundled ones, and the choice of one for a building."""

from pathlib import Path

from structsolve.inputs.examples import DATA
from structsolve.learning.model_file import read_model_file
from structsolve.model.errors import InputError
from structsolve.model.structure import Structure
from structsolve.seismic.blank import blank_model
from structsolve.seismic.general.model import GeneralModel
from structsolve.seismic.graph import building_graph
from structsolve.seismic.surrogate import KIND, VERSION, Design, Surrogate

GENERAL = "general"


def bundled_models() -> dict[str, Path]:
    """Return the model files that ship with the package, by their names."""
    return {path.stem.removeprefix("seismic_"): path for path in sorted(DATA.glob("seismic_*.safetensors"))}


def model_path(name: Path | str) -> Path:
    """Return a model's file: the one given, or the bundled one of that name, such as office4."""
    return Path(name) if Path(name).is_file() else bundled_models().get(str(name), Path(name))


def load_surrogate(path: Path | str) -> Surrogate | GeneralModel:
    """Read a model file. It imports no torch until it predicts."""
    saved = read_model_file(model_path(path), KIND, VERSION)
    try:
        return (GeneralModel if "bounds" in saved.metadata else Surrogate).from_file(saved)
    except (KeyError, TypeError) as error:
        raise InputError("This seismic model is incomplete. Train it again.", file=path) from error


def own_surrogate(structure: Structure) -> Surrogate | None:
    """Return the bundled model that was trained for this very building, if there is one."""
    graph, models = building_graph(structure), map(load_surrogate, bundled_models().values())
    return next((m for m in models if isinstance(m, Surrogate) and not m.misfit(graph)), None)


def find_surrogate(structure: Structure, path: Path | str | None = None) -> Surrogate:
    """Return the model at `path`. Without one, the building's own bundled model, or else the general one."""
    model = (None if path else own_surrogate(structure)) or load_surrogate(path or bundled_models()[GENERAL])
    if isinstance(model, GeneralModel):
        return model.fitted_to(blank_model(structure, Design("general"), structure.title))
    return model
