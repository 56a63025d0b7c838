"""Plane frames: member equations, elements, joints, statics, stability and vibration."""
