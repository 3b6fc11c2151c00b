# Noise inside the network: in the shifter's control, the tiles' responses, and synaptic release.
protocol:
  - expose: {presentations: 1}
  - set: {}
  - test: {trials: 1000, visible: 7, clutter: 7, noise: 0.01}
sweep:
  noise:
    - {label: none}
    - {set.shifter.noise: 0.25}
    - {set.shifter.noise: 0.5}
    - {set.shifter.turn_noise: 1}
    - {set.shifter.turn_noise: 2}
    - {set.dendrite.noise: 0.5}
    - {set.dendrite.noise: 2}
    - {set.learn.release: 0.3}
    - {set.learn.release: 0.05}
