"""The compiled part of the engine. It works on sixteen elements at a time, in single precision.

Only increments and residuals are single: the unknowns add up in double precision.
"""
