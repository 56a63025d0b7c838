"""What the web page asks of the bridge API, with answers that JSON can hold."""

from __future__ import annotations

import base64
import io
from typing import Any

from PIL import Image

from structsolve.api.bridge import open_sizes, predicted
from structsolve.api.photo import extract_truss
from structsolve.bridge.networks.trained import TrainedModel
from structsolve.bridge.prediction import usual_sizes
from structsolve.inputs.bridge_file import parse_bridge
from structsolve.inputs.bridge_table import design_from_options
from structsolve.inputs.document import parse_yaml
from structsolve.inputs.item import Item, Source
from structsolve.model.bridge import Bridge, Truss
from structsolve.model.bridge_frame import load_shares
from structsolve.model.bridge_results import Prediction
from structsolve.model.bridge_trusses import Design
from structsolve.model.errors import StructsolveError
from structsolve.model.truss_picture import DOUBTFUL
from structsolve.report.bridge_file import bridge_yaml
from structsolve.report.bridge_tables import prediction_remarks, prediction_summary

_PREVIEW_SIDE = 1600  # pixels


def _bare(item: Item) -> Any:
    """Return an item's text, list or mapping, without line numbers."""
    if item.is_mapping:
        return {key: _bare(entry) for key, entry in item.value.items()}
    return [_bare(entry) for entry in item.value] if item.is_list else item.value


def _editable(bridge: Bridge) -> dict[str, Any]:
    """Return the bridge as nodes and members, in mm and N, with every value as text."""
    return _bare(parse_yaml(bridge_yaml(bridge).encode(), Source("bridge")))


def _headline(prediction: Prediction) -> dict[str, Any]:
    return {"result": prediction_summary(prediction), "remarks": prediction_remarks(prediction)}


def bridge_answer(data: bytes, model: TrainedModel) -> dict[str, Any]:
    """Answer a bridge file, in YAML or JSON. One that cannot be predicted is still returned for editing."""
    bridge = parse_bridge(data, "")
    truss = bridge.truss
    answer: dict[str, Any] = {
        "document": _editable(bridge),
        "yaml": bridge_yaml(bridge),
        "span_mm": bridge.span * 1e3,
        "strands": dict(zip(truss.member_names, bridge.strands.tolist(), strict=True)),
        "loaded": [name for name, share in zip(truss.node_names, load_shares(bridge), strict=True) if share],
        "unknown": open_sizes(bridge),
    }
    try:
        if open_sizes(bridge):
            sizes = usual_sizes(bridge, model)
            return answer | {"sizes": [prediction_summary(size) for size in sizes]}
        prediction = predicted(bridge, model, seed=0)
    except StructsolveError as error:
        return answer | {"error": str(error)}
    assert prediction.mechanics is not None
    utilisation = zip(truss.member_names, prediction.mechanics.truss_utilisation.tolist(), strict=True)
    return answer | _headline(prediction) | {"utilisation": dict(utilisation)}


def parameters_answer(data: bytes, model: TrainedModel) -> dict[str, Any]:
    """Answer the options of `bridge predict`, given as a JSON mapping."""
    typed = {key: item.text() for key, item in parse_yaml(data, Source("")).entries().items()}
    design = design_from_options(typed)
    return _headline(predicted(design.bridge() if isinstance(design, Design) else design, model, seed=0))


def photo_answer(data: bytes) -> dict[str, Any]:
    """Return a picture's upright preview and the truss in it, which is a draft if `refusal` says so."""
    reading = extract_truss(data, name="The picture")
    truss = Truss.from_points(reading.points, reading.members, reading.names)
    document = _editable(Bridge.from_side_view(truss, supports=reading.supports, span=reading.span))
    preview, buffer = Image.fromarray(reading.picture), io.BytesIO()
    preview.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
    preview.save(buffer, "JPEG", quality=85)
    confidences = zip(truss.member_names, reading.member_confidence, strict=True)
    return {
        "document": document,
        "picture": "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode(),
        "size": reading.size,
        "points": dict(zip(reading.names, reading.points.tolist(), strict=True)),
        "homography": reading.homography.tolist(),
        "span_mm": reading.span and reading.span * 1e3,
        "doubtful": [name for name, confidence in confidences if confidence < DOUBTFUL],
        "refusal": reading.refusal,
        "warnings": reading.warnings,
    }
