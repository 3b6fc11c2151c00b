# Section 2's codes: only the quantised directions of other features, seen from an oriented one.
# They ignore size as well as position and rotation.
world: {objects: 200, oriented: true, labels: 16}
shifter: {frame: orient}
dendrite: {sizes: [4], tiling: angular, orientations: 0, edges: hard, sectors: 32}
learn: {rule: votes}
protocol:
  - expose: {presentations: 20, noise: 0.01}
  - test: {trials: 500, visible: 7, clutter: 7, noise: 0.01, size: [1, 3]}
sweep:
  world.labels: [0, 16]
  dendrite.sectors: [8, 32, 128]
