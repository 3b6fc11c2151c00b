# Section 4: how much of the viewing sphere so many random views cover, where a view covers those
# that fire just the same units. The code is that of distinct-views.yaml, with 45 degree sectors.
world: {kind: solids}
views: {lines: all}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite: {sizes: [2], tiling: angular, tile: 0.001, sectors: 8, edges: hard}
protocol:
  - test: {cross: true, distinct: true, objects: tetrahedron..cube}
sweep:
  test.trials: [100, 300, 1000, 3000, 10000, 30000]
