title: Beam with a point load
# The second example of the frame paper (docs/frame-theory.md). The layout is the paper's; the values are ours.
units: {length: cm, force: kN}
materials:
  steel: {E: 210 GPa}
sections:
  girder: {A: 39.15, I: 4917}     # IPE A 270
nodes:
  A: [0, 0]
  B: [400, 0]
members:
  A-B: {nodes: [A, B], section: girder}
supports: {A: pinned, B: roller}
loads:
  - {member: A-B, force: -50, at: 200}
