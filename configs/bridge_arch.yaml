title: Spoked arch for a 1 m, 750 g contest
units: {length: mm, force: N}
width: 120
truss: {type: spoked-arch, span: 1000, height: 400, panels: 16}
strands: {top: 26, bottom: 4, web: 6, bracing: 2}
glue: {fraction: 10%, workmanship: careful}
