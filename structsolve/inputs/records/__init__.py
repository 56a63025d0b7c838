"""Ground-motion files, suites, folders and the FEMA P695 sets."""

from structsolve.inputs.records.file import open_record, read_motion, read_record
from structsolve.inputs.records.folder import read_folder
from structsolve.inputs.records.options import RecordOptions
from structsolve.inputs.records.shakings import read_shakings

__all__ = ["RecordOptions", "open_record", "read_folder", "read_motion", "read_record", "read_shakings"]
