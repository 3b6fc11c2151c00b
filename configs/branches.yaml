# Accuracy of the network in random-wiring.yaml against the number of branches on each unit.
world: {objects: 200, points: 10, labels: 16}
dendrite:
  wiring: random
  sizes: [3]
  tile: 0.15
  units: 100000
  branches: 8
  types: 16
  field: 6
  spread: 2
learn: {rule: sum}
protocol:
  - expose: {presentations: 20, noise: 0.01}
  - test: {name: labelled, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
sweep:
  dendrite.branches: [1, 2, 4, 8, 16, 32]
