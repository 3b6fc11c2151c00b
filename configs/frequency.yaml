# Ambiguous scenes. o0 and o1 look exactly alike, so only their history can choose between them.
# Each test shows o0, and its accuracy is how often o0 wins.
world: {objects: 100, shared: 10}
learn: {gate: 3}
protocol:
  - expose: {presentations: 20, frequencies: [4, 1], noise: 0.01}
  - test: &ambiguous {name: frequent, objects: o0, trials: 500, visible: 7, clutter: 7, noise: 0.01}
  - test: {<<: *ambiguous, name: unlikely-here, prior: {o1: 20}}
  - forget: 0.95
  - expose: {presentations: 20, frequencies: [0, 1], noise: 0.01}
  - test: {<<: *ambiguous, name: forgotten}
