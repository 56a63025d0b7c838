title: Two-hinged frame
# The fourth example of the frame paper (docs/frame-theory.md). The layout and the sections are the
# paper's; the lengths and loads are ours.
units: {length: cm, force: kN}
materials:
  steel: {E: 210 GPa}
sections:
  girder: {A: 39.15, I: 4917}     # IPE A 270
  post: {A: 51.46, I: 4170}       # HE 220 AA
nodes:
  A: [0, 0]
  B: [0, 400]
  C: [600, 400]
  D: [600, 0]
members:
  A-B: {nodes: [A, B], section: post}
  B-C: {nodes: [B, C], section: girder}
  C-D: {nodes: [C, D], section: post}
supports: {A: pinned, D: pinned}
loads:
  - {member: A-B, q: -0.05, direction: axial}
  - {member: A-B, q: 0.04, direction: x}
  - {member: B-C, q: -0.15}
