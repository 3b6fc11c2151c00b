# Random wiring again, with tiles tuned to the features' orientations in place of their types.
world: {objects: 200, points: 10, oriented: true}
dendrite: {wiring: random, oriented: true, sizes: [3], tile: 0.15, units: 100000, field: 6, spread: 2}
learn: {rule: sum}
protocol:
  - expose: {presentations: 20, noise: 0.01}
  - test: {name: oriented, trials: 2000, visible: 7, clutter: 7, noise: 0.01}
