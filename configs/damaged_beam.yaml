title: Beam with unknown damage and end fixity
# damaged_beam_readings.csv holds simulated readings: the reference solver's response with a loss of 30% in
# the second zone and a spring of 12,000 kN*m/rad, plus 1% noise.
units: {length: m, force: kN}
materials:
  steel: {E: 210 GPa}
nodes:
  A: [0, 0]
  B: [9, 0]
members:
  beam: {nodes: [A, B], section: IPE 360, stiffness_loss: [0, 0, 0]}
supports:
  A: {x: fixed, y: fixed, rz: 5000}
  B: roller
loads:
  left: [{member: beam, force: -40, at: 3}]
  right: [{member: beam, force: -40, at: 6}]
identify:
  - members.beam.stiffness_loss
  - supports.A.rz
