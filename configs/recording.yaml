# Every probe at once, on a few searches, and chosen synapses as they are learned.
world: {objects: 20}
protocol:
  - expose: {presentations: 1, noise: 0.01}
  - record: {probes: [synapses], population: 50}
  - repeat:
      times: 5
      steps:
        - expose: {presentations: 4, noise: 0.01}
        - test: {name: learning, trials: 100, visible: 7, clutter: 7, noise: 0.01}
  - record: {probes: [attention, relays, tiles, branches, units, objects]}
  - test: {name: probed, search: true, trials: 5, visible: 7, clutter: 7, noise: 0.01}
