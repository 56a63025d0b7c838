title: Four-storey concrete moment frame
units: {length: m, force: kN}
materials:
  concrete: {type: concrete, fc: 30 MPa}
  steel: {type: steel, fy: 400 MPa, E: 200 GPa}
sections:
  lower column: {shape: rectangle, b: 0.55, h: 0.55, material: concrete, bars: {material: steel, ratio: 0.02, cover: 0.05}}
  upper column: {shape: rectangle, b: 0.50, h: 0.50, material: concrete, bars: {material: steel, ratio: 0.016, cover: 0.05}}
  lower beam: {shape: rectangle, b: 0.3, h: 0.6, material: concrete, bars: {material: steel, top: 18 cm2, bottom: 12 cm2, cover: 0.05}}
  upper beam: {shape: rectangle, b: 0.3, h: 0.55, material: concrete, bars: {material: steel, top: 14 cm2, bottom: 9 cm2, cover: 0.05}}
grid: {x: [0, 6, 12, 18], y: [0, 6, 12]}   # x lines are 1, 2, 3, 4; y lines are A, B, C
storeys:                                   # from the ground up
  - &lower
    height: 4.2
    columns: lower column
    beams: lower beam
    slab: 0.15
    load: 3 kPa                            # finishes, partitions and the seismic share of the live load
  - {<<: *lower, height: 3.6}
  - &upper {<<: *lower, height: 3.6, columns: upper column, beams: upper beam}
  - {<<: *upper, load: 2 kPa}
damping: 0.05
