title: Nine-storey L-shaped concrete office, 52.8 m by 43.2 m
# The outline and the storey heights are those of the StructGNN-N paper's case study, which does not give its
# grid or sections. These are designed to suit.
units: {length: m, force: kN}
materials:
  C40: {type: concrete, fc: 40 MPa}
  C30: {type: concrete, fc: 30 MPa}
  steel: {type: steel, fy: 400 MPa, E: 200 GPa}
sections:
  column 700: {shape: rectangle, b: 0.70, h: 0.70, material: C40, bars: {ratio: 0.016, cover: 0.055}}
  column 600: {shape: rectangle, b: 0.60, h: 0.60, material: C40, bars: {ratio: 0.016, cover: 0.055}}
  column 500: {shape: rectangle, b: 0.50, h: 0.50, material: C40, bars: {ratio: 0.016, cover: 0.05}}
  beam 750: {shape: rectangle, b: 0.35, h: 0.75, material: C30, bars: {top: 22 cm2, bottom: 18 cm2, cover: 0.055}}
  beam 700: {shape: rectangle, b: 0.30, h: 0.70, material: C30, bars: {top: 19 cm2, bottom: 15 cm2, cover: 0.055}}
  beam 600: {shape: rectangle, b: 0.30, h: 0.60, material: C30, bars: {top: 14 cm2, bottom: 10 cm2, cover: 0.05}}
grid:
  x: [0, 4.8, 9.6, 14.4, 19.2, 24, 28.8, 33.6, 38.4, 43.2, 48, 52.8]   # lines 1 to 12
  y: [0, 4.8, 9.6, 14.4, 19.2, 24, 28.8, 33.6, 38.4, 43.2]             # lines A to J
storeys:
  - &lower
    height: 5.4
    outline: [A1, A12, F12, F6, J6, J1]
    columns: column 700
    beams: beam 750
    slab: 0.12
    load: 2.5 kPa
  - {<<: *lower, repeat: 2, height: 5.1}
  - {<<: *lower, repeat: 3, height: 4.8, columns: column 600, beams: beam 700}
  - &upper {<<: *lower, repeat: 2, height: 4.8, columns: column 500, beams: beam 600}
  - {<<: *upper, repeat: 1, load: 2 kPa}
damping: 0.05
