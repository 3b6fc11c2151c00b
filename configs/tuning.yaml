# Tuning curves of a small population with broad, randomly wired tiles. It needs no training. Try
# --set shifter.frame=none for the same population without a shifter.
world: {objects: 20, points: 7}
shifter: {frame: pair-scale, range: 3, zoom: 6}
dendrite:
  wiring: random
  sizes: [5]
  tile: 0.25
  sigma: 0.6
  reach: 1
  units: 500
  branches: 2
  field: 3
  spread: 3
protocol:
  - record: {population: 500}
  - test:
      <<: &still {trials: 1, cross: true, objects: o0..o9, jitter: 0, rotation: 0}
      name: position
      x: [-5, -4.5, -4, -3.5, -3, -2.5, -2, -1.5, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5]
  - test:
      <<: *still
      name: rotation
      rotation: [-180, -135, -90, -60, -45, -30, -15, 0, 15, 30, 45, 60, 90, 135]
  - test:
      <<: *still
      name: size
      size: [0.031, 0.062, 0.125, 0.25, 0.5, 0.71, 0.84, 1, 1.19, 1.41, 2, 3, 4, 6, 8, 12]
  - test:
      <<: *still
      name: morph
      toward: o10
      morph: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1]
