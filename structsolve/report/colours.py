"""The colours of every picture."""

INK, GREY, FAINT, WHITE = "#1d2733", "#66707c", "#dde1e6", "#ffffff"
BLUE, ORANGE, GREEN, RED, PURPLE = "#1f5fa8", "#d9730d", "#2a8a57", "#c0392b", "#7b4fa3"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, GREY, "#17a2b8", "#8c564b", "#d45fa0", "#9a9a1e")
"""For several series, in order."""
