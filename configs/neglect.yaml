# Extinction. A gradient weakens the left of the map, and a trial allows only so many fixations.
# An object on the left is still found alone, but loses attention to one on the right.
search: {fixations: 40}
protocol:
  - expose: {presentations: 1}
  - test: &both {name: intact, trials: 1000, together: 2, separation: 6, noise: 0.01}
  - lesion: {map: 0.7, gradient: [-4, 0, 4, 0]}
  - test: {name: left-alone, trials: 1000, x: -3, noise: 0.01}
  - test: {name: right-alone, trials: 1000, x: 3, noise: 0.01}
  - test: {<<: *both, name: both}  # `found` is for the left one, and then the right
