# The paper's Figure 9: how many different sets of units a see-through solid fires, against the
# size of the tiles. As in section 7, a vertex is typed by its angles alone. It needs no training.
world: {kind: solids}
views: {lines: all}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite: {sizes: [2], tiling: angular, tile: 0.001, sectors: 8, edges: hard}
protocol:
  - test: {trials: 20000, cross: true, distinct: true, objects: tetrahedron..cube}
sweep:
  dendrite.sectors: [4, 6, 8, 12, 16]
