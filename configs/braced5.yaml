title: Five-storey steel frame, cross-braced along x, with moment frames along y
units: {length: m, force: kN}
materials:
  S355: {type: steel, fy: 355 MPa, E: 210 GPa}
sections:
  lower brace: {shape: tube, d: 0.1397, t: 0.005}
  upper brace: {shape: tube, d: 0.1143, t: 0.004}
grid: {x: [0, 6, 12, 18], y: [0, 6, 12]}
storeys:
  - &lower
    height: 4.0
    columns: HE 300 B
    beams:
      - IPE 360                                         # moment connections along y, the columns' strong way
      - {along: x, section: IPE 360, ends: hinge}
    slab: 0.12
    load: 3 kPa
    braces:
      - {between: [A2, A3], section: lower brace, pattern: x}
      - {between: [C2, C3], section: lower brace, pattern: x}
  - {<<: *lower, repeat: 2, height: 3.6}
  - <<: *lower
    repeat: 2
    height: 3.6
    columns: HE 240 B
    braces:
      - {between: [A2, A3], section: upper brace, pattern: x}
      - {between: [C2, C3], section: upper brace, pattern: x}
damping: 0.03
