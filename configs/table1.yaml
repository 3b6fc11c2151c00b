# The paper's Table 1: 200 objects of 10 unlabelled points, of which a scene shows 7 among 7 strays.
seed: 1
world: {kind: points, objects: 200, points: 10}
shifter: {frame: pair}
dendrite: {sizes: [4, 5, 6, 7]}
learn: {rule: max-posterior, gate: 2}
protocol:
  - expose: {presentations: 20, noise: 0.01}
  - test: {name: table1, trials: 5000, visible: 7, clutter: 7, noise: 0.01}
