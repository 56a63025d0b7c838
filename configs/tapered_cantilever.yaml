title: Tapered cantilever
# The first example of the frame paper (docs/frame-theory.md). The length and the taper are the paper's;
# the size of the load and the split of E times b are ours.
units: {length: cm, force: kN}
materials:
  steel: {E: 210 GPa}
sections:
  wedge: {shape: rectangle, b: 10, h: [20, 15]}
nodes:
  A: [0, 0]
  B: [400, 0]
members:
  A-B: {nodes: [A, B], section: wedge}
supports: {A: fixed}
loads:
  - {member: A-B, q: -0.1}
