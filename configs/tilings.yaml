# The Table 1 task under each shape and edge of tile, and with coarser tiles beside the fine ones.
protocol:
  - expose: {presentations: 1}
  - test: {trials: 500, visible: 7, clutter: 7, noise: [0.01, 0.03]}
sweep:
  dendrite.tiling: [square, polar, log-polar]
  dendrite.edges: [hard, gaussian]
  dendrite.scales: [[1], [1, 2]]
