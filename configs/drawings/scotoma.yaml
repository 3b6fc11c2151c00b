# A blind left half of the retina, and then of every fixation's frame. The first hides whatever
# falls on the left. The second costs the same wherever the drawing is. Lengths are in pixels.
vision: {detector: contours}
shifter: {features: chords, frame: pair-scale}
dendrite: {wiring: tuned, sizes: [1, 2], tile: 0.045}
verify: {match: contours}
world: {kind: scribbles, objects: 40}
protocol:
  - expose: {presentations: 1, rotation: 0}
  - lesion: {map: 1, region: [-.inf, -.inf, 0, .inf]}
  - test: &task {name: before, trials: 100, x: [-80, 0, 80], jitter: 0, clutter: 2, noise: 0.02, search: true}
  - lesion: {undo: true, shifted_map: 1, region: [-.inf, -.inf, 0, .inf]}
  - test: {<<: *task, name: after}
