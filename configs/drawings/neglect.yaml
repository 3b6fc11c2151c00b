# Extinction. A gradient weakens the left of the retina, and a trial allows only so many fixations.
# A drawing on the left is still found alone, but loses attention to one on the right.
vision: {detector: contours}
shifter: {features: chords, frame: pair-scale}
dendrite: {wiring: tuned, sizes: [1, 2], tile: 0.045}
verify: {match: contours}
search: {fixations: 100}
world: {kind: scribbles, objects: 40}
protocol:
  - expose: {presentations: 1, rotation: 0}
  - test: &both {name: intact, trials: 200, together: 2, separation: 240, search: true}
  - lesion: {map: 0.9, gradient: [-160, 0, 160, 0]}
  - test: {name: left-alone, trials: 200, x: -120, search: true}
  - test: {name: right-alone, trials: 200, x: 120, search: true}
  - test: {<<: *both, name: both}  # `found` is for the left one, and then the right
