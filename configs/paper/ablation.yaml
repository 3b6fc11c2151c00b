# From section 8's rule, taken to the letter, to the default network, one change at a time.
protocol:
  - expose: {presentations: 100, noise: 0.01}
  - test: {trials: 5000, visible: 7, clutter: 7, noise: 0.01}
sweep:
  network:
    - &literal {label: literal, dendrite.sizes: [4], dendrite.tile: 0.03, dendrite.edges: hard, learn.chance: false}
    - &gated {<<: *literal, label: gate 20, learn.gate: 20}
    - &grown {<<: *gated, label: sizes 4 to 7, dendrite.sizes: [4, 5, 6, 7]}
    - &weighed {<<: *grown, label: chance, learn.chance: true}
    - &open {<<: *weighed, label: gate 2, learn.gate: 2}
    - &soft {<<: *open, label: Gaussian tiles, dendrite.edges: gaussian}
    - &wider {<<: *soft, label: automatic tile, dendrite.tile: auto}
    - {<<: *wider, label: 20 exposures, expose.presentations: 20}
