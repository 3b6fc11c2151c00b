# Objects are only ever seen two at a time, overlaid, with a list of two labels. Some pairs are
# far commoner than others.
shifter: {capacity: 20}
learn: {gate: 2, growth: 2, prune: 1, prune_every: 5}
protocol:
  - expose: {presentations: 20, together: 2, affinity: 0.3, noise: 0.01}
  - test: {name: single, trials: 4000, visible: 7, clutter: 7, noise: 0.01}
