title: T-structure
# The third example of the frame paper (docs/frame-theory.md). The layout and the sections are the
# paper's; the lengths, supports and loads are ours.
units: {length: cm, force: kN}
materials:
  steel: {E: 210 GPa}
sections:
  girder: {A: 39.15, I: 4917}     # IPE A 270
  post: {A: 51.46, I: 4170}       # HE 220 AA
nodes:
  A: [0, 400]
  B: [400, 400]
  C: [900, 400]
  D: [400, 0]
members:
  A-B: {nodes: [A, B], section: girder}
  B-C: {nodes: [B, C], section: girder}
  B-D: {nodes: [B, D], section: post}
supports: {A: fixed, C: pinned, D: fixed}
loads:
  - {member: A-B, q: -0.2}
  - {member: B-C, q: [-0.1, -0.3]}
  - {member: B-D, q: 0.05, direction: x}
