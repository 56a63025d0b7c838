title: King post, given as nodes and members
units: {length: mm, force: N}
width: 80
nodes: {A: [0, 0], B: [200, 0], C: [400, 0], D: [200, 150]}
members:
  AB: {nodes: [A, B]}
  BC: {nodes: [B, C]}
  AD: {nodes: [A, D], strands: 12}
  DC: {nodes: [D, C], strands: 12}
  BD: {nodes: [B, D]}
strands: 4
supports: [A, C]
load_at: B
