# The gate chosen by cross-validation, under the paper's literal rule and under the default.
protocol:
  - expose: {presentations: 100, noise: 0.01}
  - gate: {folds: 10,  visible: 7, clutter: 7}  # the views have their own noise
  - test: {name: validated, trials: 10000, visible: 7, clutter: 7, noise: 0.01}
sweep:
  network:
    - {label: literal, dendrite.sizes: [4], dendrite.tile: 0.03, dendrite.edges: hard, learn.chance: false}
    - {label: default, expose.presentations: 20, gate.among: [1, 2, 3, 4, 6, 8]}
