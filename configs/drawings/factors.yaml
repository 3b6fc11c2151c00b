# What hides a drawing. Each test varies one factor of displays that are painted as pixels.
vision: {detector: contours}
warp: {copies: 15}
shifter: {features: chords, frame: pair-scale}
dendrite: {wiring: tuned, sizes: [1, 2], tile: 0.045}
verify: {match: contours}
world: {kind: scribbles, objects: 100}
protocol:
  - expose: {presentations: 1, rotation: 0}
  - test: {name: size, trials: 50, search: true, size: [0.25, 0.5, 1, 2, 4]}
  - test: {name: contrast, trials: 50, search: true, noise: 0.05, contrast: [0.05, 0.1, 0.2, 0.4]}
  - test: {name: occlusion, trials: 50, search: true, occlusion: [0.2, 0.4, 0.6, 0.8]}
  - test: {name: deletion, trials: 50, search: true, deletion: [0.2, 0.4, 0.6, 0.8]}
  - test: {name: clutter, trials: 50, search: true, area: 4, clutter: [5, 10, 20, 40]}
