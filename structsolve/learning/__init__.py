"""The one training loop, with its schedules, checkpoints, devices and model files.

`model_file` and `plan` import no torch, so a saved model can be inspected or run without it.
"""
