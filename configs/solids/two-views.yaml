# Views between, beyond and orthogonal to two trained ones, 75 degrees apart (after Bülthoff and
# Edelman). Each test steps away from the view at 0. The network is that of paperclips.yaml.
world: {kind: paperclips, objects: 100, points: 8}
views: {layout: listed, azimuths: [0, 75], elevations: [0]}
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
  - expose: {presentations: 2}
  - test:
      <<: &fresh {trials: 1000, noise: 0.0087, azimuth: 0, elevation: 0}
      name: between
      azimuth: [15, 30, 45, 60]
  - test: {<<: *fresh, name: beyond, azimuth: [-15, -30, -45, -60]}
  - test: {<<: *fresh, name: orthogonal, elevation: [15, 30, 45, 60]}
