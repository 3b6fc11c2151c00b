# Tuning around one trained view (after Logothetis and Pauls): 100 paperclips are learned from one
# side, and 100 more are distractors. The network is that of paperclips.yaml.
world: {kind: paperclips, objects: 200, points: 8}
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
  - expose: {objects: o0..o99, azimuth: 0, elevation: 0}
  - test: {name: distractors, objects: o100..o199, trials: 2000, noise: 0.0087}
  - test:
      name: targets
      objects: o0..o99
      trials: 1000
      noise: 0.0087
      elevation: 0
      azimuth: [0, 10, 20, 30, 40, 50, 60, 75, 90, 120, 150, 180]
