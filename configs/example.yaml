# Train, test, kill four units in five, and test again.
seed: 1
world: {kind: points, objects: 200, points: 10}
shifter: {frame: pair}
dendrite: {sizes: [4, 5, 6, 7]}
learn: {rule: max-posterior, gate: 2}
protocol:
  - expose: {presentations: 20, noise: 0.01}
  - test: {name: intact, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
  - lesion: {units: 0.8}
  - test: {name: lesioned, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
