# Accuracy against the number of views, for ten simple solids, four of them concave, under the
# network of solids.yaml.
world: {kind: solids}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite: {sizes: [2], tiling: log-polar, tile: 0.06, sectors: 20, offsets: 2, edges: hard}
learn: {rule: sum, gain: 2000, pseudocount: 0.05}
verify: {tolerance: 0.7, false_alarms: 1e6}
search: {support: 40}
protocol:
  - expose: {}
  - test: {trials: 2000, noise: 0.0087}
sweep:
  views.layout: [random, even]
  expose.presentations: [3, 10, 30, 100, 300]
