# What `train` takes for meshes and segment tables when it is given no config: line drawings,
# anywhere and at any turn and size. A branch is a pair of vertices, each typed by its edges.
views: {count: 1500, layout: even, noise: 0.005}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite: {sizes: [2], tiling: log-polar, tile: 0.06, sectors: 20, offsets: 2, edges: hard}
learn: {rule: sum, gain: 2000, pseudocount: 0.05}
# A few vertices alone would match by chance, so it is the edges that make MATCH say no.
verify: {tolerance: 0.7, false_alarms: 1e6}
search: {support: 40}
# `train` ignores the rest, which `run` takes.
world: {kind: solids}
protocol:
  - expose: {presentations: 1500, noise: 0.0087}
  - test: {name: absent, absent: 1}
  - test: {name: cluttered, clutter: 10, noise: 0.0087}
  - test: {name: alone, noise: 0.0087}
