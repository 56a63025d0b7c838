title: Pratt roof truss
units: {length: m, force: kN}
materials:
  steel: {E: 210 GPa, density: 7850 kg/m3}
sections:
  chord: {shape: box, b: 100 mm, h: 100 mm, t: 5 mm}
  web: {shape: tube, d: 60.3 mm, t: 4 mm}
nodes:
  L0: [0, 0]
  L1: [2.5, 0]
  L2: [5, 0]
  L3: [7.5, 0]
  L4: [10, 0]
  L5: [12.5, 0]
  L6: [15, 0]
  U1: [2.5, 1]
  U2: [5, 2]
  U3: [7.5, 3]
  U4: [10, 2]
  U5: [12.5, 1]
members:
  L0-L1: &chord {nodes: [L0, L1], section: chord, ends: [hinge, hinge]}
  L1-L2: {<<: *chord, nodes: [L1, L2]}
  L2-L3: {<<: *chord, nodes: [L2, L3]}
  L3-L4: {<<: *chord, nodes: [L3, L4]}
  L4-L5: {<<: *chord, nodes: [L4, L5]}
  L5-L6: {<<: *chord, nodes: [L5, L6]}
  L0-U1: {<<: *chord, nodes: [L0, U1]}
  U1-U2: {<<: *chord, nodes: [U1, U2]}
  U2-U3: {<<: *chord, nodes: [U2, U3]}
  U3-U4: {<<: *chord, nodes: [U3, U4]}
  U4-U5: {<<: *chord, nodes: [U4, U5]}
  U5-L6: {<<: *chord, nodes: [U5, L6]}
  L1-U1: &web {nodes: [L1, U1], section: web, ends: [hinge, hinge]}
  L2-U2: {<<: *web, nodes: [L2, U2]}
  L3-U3: {<<: *web, nodes: [L3, U3]}
  L4-U4: {<<: *web, nodes: [L4, U4]}
  L5-U5: {<<: *web, nodes: [L5, U5]}
  L1-U2: {<<: *web, nodes: [L1, U2]}
  L2-U3: {<<: *web, nodes: [L2, U3]}
  L4-U3: {<<: *web, nodes: [L4, U3]}
  L5-U4: {<<: *web, nodes: [L5, U4]}
supports: {L0: pinned, L6: roller}
loads:
  dead:
    - self_weight
    - {node: [U1, U2, U3, U4, U5], fy: -6}
    - {node: [L0, L6], fy: -3}
  snow:
    - {node: [U1, U2, U3, U4, U5], fy: -10}
    - {node: [L0, L6], fy: -5}
combinations:
  ULS: {dead: 1.35, snow: 1.5}
analysis: {buckling: 1}
