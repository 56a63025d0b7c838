title: Haunched portal, second order
units: {length: m, force: kN}
materials:
  steel: {E: 210 GPa, nu: 0.3, density: 7850 kg/m3}
sections:
  column: IPE 500
  rafter: IPE 400
  haunch: {shape: i, h: [0.8, 0.4], b: 0.18, tf: 13.5 mm, tw: 8.6 mm}
nodes:
  A: [0, 0]
  B: [0, 6]
  C: [2.4, 6.3]
  D: [12, 7.5]
  E: [21.6, 6.3]
  F: [24, 6]
  G: [24, 0]
members:
  left column: {nodes: [A, B], section: column}
  left haunch: {nodes: [B, C], section: haunch}
  left rafter: {nodes: [C, D], section: rafter}
  right rafter: {nodes: [D, E], section: rafter}
  right haunch: {nodes: [E, F], section: {shape: i, h: [0.4, 0.8], b: 0.18, tf: 13.5 mm, tw: 8.6 mm}}
  right column: {nodes: [F, G], section: column}
supports: {A: pinned, G: pinned}
loads:
  dead:
    - self_weight
    - {member: &roof [left haunch, left rafter, right rafter, right haunch], q: -2.1}
    - {sway: 1/200}
  snow:
    - {member: *roof, q: -3.6, direction: y-projected}
    - {sway: 1/200}
  wind:
    - {member: left column, q: 3.2, direction: x}
    - {member: right column, q: 1.4, direction: x}
    - {member: *roof, q: 2.2, direction: normal}
combinations:
  ULS snow: {dead: 1.35, snow: 1.5}
  ULS wind: {dead: 1.0, wind: 1.5}
  SLS: {dead: 1.0, snow: 1.0}
analysis: {order: 2, buckling: 2, modes: 3}
