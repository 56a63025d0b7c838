title: Six-storey concrete frame with shear walls and a setback
units: {length: m, force: kN}
materials:
  concrete: {type: concrete, fc: 35 MPa}
  steel: {type: steel, fy: 420 MPa}
sections:
  column: {shape: rectangle, b: 0.5, h: 0.5, bars: {ratio: 0.012, cover: 0.05}}
  beam: {shape: rectangle, b: 0.3, h: 0.5, bars: {top: 13 cm2, bottom: 8 cm2, cover: 0.05}}
  wall: {thickness: 0.25, bars: {ratio: 0.004}}
grid: {x: [0, 6, 9, 15], y: [0, 6, 9]}
storeys:
  - &ground
    height: 4.0
    columns: column
    beams: beam
    slab: 0.18
    load: 4 kPa
    walls:
      - {between: [A2, A3], section: wall}
      - {between: [B1, C1], section: wall}
  - {<<: *ground, repeat: 3, height: 3.4}
  - {<<: *ground, repeat: 2, height: 3.4, outline: [A1, A3, C3, C1]}   # the setback
damping: 0.05
