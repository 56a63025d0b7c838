title: Warren truss, 500 mm, four strands throughout
units: {length: mm, force: N}
width: 80
truss: {type: warren, span: 500, height: 120, panels: 5}
strands: 4
