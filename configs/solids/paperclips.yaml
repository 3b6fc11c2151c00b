# Accuracy against the number of views: 100 paperclips after 50, 200 and 1,000 random views of each.
# Uniform noise of 0.0087 has a standard deviation of 0.5% of the radius.
world: {kind: paperclips, objects: 100, points: 8}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite:
  sizes: [2]
  tiling: log-polar
  tile: 0.06
  sectors: 24
  scales: [1.5, 3]
  offsets: 16
  edges: hard
learn: {rule: sum, gain: 2000, pseudocount: 0.05}
verify: {tolerance: 1, false_alarms: 1e6}
protocol:
  - expose: {presentations: 50}
  - test: &fresh {name: views-50, trials: 4000, noise: 0.0087}
  - expose: {presentations: 150}
  - test: {<<: *fresh, name: views-200}
  - expose: {presentations: 800}
  - test: {<<: *fresh, name: views-1000}
