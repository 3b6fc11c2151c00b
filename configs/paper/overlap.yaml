# Section 3: how many tiles does the error disc around a point touch? Each object is one point that
# stays where it is, so that is `synapses` over `objects`. The disc's radius is 0.01.
world: {objects: 1000, points: 1}
shifter: {frame: none}
dendrite: {sizes: [1], edges: hard}
protocol:
  - expose: {presentations: 2000, rotation: 0, jitter: 0, noise: 0.01, noise_shape: disc}
  - test: {trials: 1, rotation: 0, jitter: 0}
sweep:
  dendrite.tile: [0.02, 0.05, 0.1]
