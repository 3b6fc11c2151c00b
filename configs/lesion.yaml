# Accuracy against the size of a lesion, for each stage, and its recovery with further exposure.
world: {objects: 100}
learn: {gate: 2}
protocol:
  - expose: {presentations: 10, noise: 0.01}
  - lesion: {}
  - test: &task {name: lesioned, trials: 400, visible: 7, clutter: 7, noise: 0.01}
  - expose: {presentations: 40, noise: 0.01}
  - test: {<<: *task, name: recovered}
sweep:
  stage:
    - {label: map, lesion.map: 1}
    - {label: relays, lesion.relays: 0.1}  # a feature passes some 25 of them
    - {label: shifted map, lesion.shifted_map: 1}
    - {label: tiles, lesion.tiles: 1}
    - {label: branches, lesion.branches: 1}
    - {label: pools, lesion.pools: 1}
    - {label: units, lesion.units: 1}
    - {label: synapses, lesion.synapses: 1}
    - {label: objects, lesion.objects: 1}
  lesion.fraction: [0, 0.1, 0.3, 0.5, 0.8, 0.95]
