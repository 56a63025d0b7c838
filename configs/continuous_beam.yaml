title: Three-span beam with patterned load and a truck
units: {length: m, force: kN}
materials:
  concrete: {E: 33 GPa, nu: 0.2, density: 2500 kg/m3}
sections:
  deck: {shape: tee, h: 1.1, b: 2.4, tf: 0.2, tw: 0.45}
nodes:
  A: [0, 0]
  B: [12, 0]
  C: [28, 0]
  D: [40, 0]
members:
  AB: {nodes: [A, B], section: deck}
  BC: {nodes: [B, C], section: deck}
  CD: {nodes: [C, D], section: deck}
supports: {A: pinned, B: roller, C: roller, D: roller}
loads:
  dead:
    - self_weight
    - {member: [AB, BC, CD], q: -6}
  live:
    - {member: [AB, BC, CD], q: -12}
  settlement:
    - {support: B, uy: -10 mm}
combinations:
  ULS: {dead: 1.35, live: 1.5, settlement: 1.2}
  SLS: {dead: 1, live: 1, settlement: 1}
patterns: [live]
influence:
  along: [AB, BC, CD]
  of:
    - {member: BC, at: 8, quantity: M}
    - {member: BC, at: 4, quantity: V}
    - {support: B, quantity: fy}
moving:
  truck:
    along: [AB, BC, CD]
    axles: [{weight: 35, at: 0}, {weight: 145, at: 4.3}, {weight: 145, at: 8.6}]
    with: dead
