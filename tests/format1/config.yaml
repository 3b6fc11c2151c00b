# Made network.h5 and recording.h5, here gzipped, in the first release. They are never made again.
world: {objects: 3, labels: 2, oriented: true}
protocol:
  - expose: {presentations: 1, rotation: 0, jitter: 0}
  - lesion: {objects: [o2], synapses: 0.1}
  - record: {probes: [attention, objects], population: 4}
  - test: {name: recorded, trials: 2, cross: true, search: true, visible: 8, clutter: 3}
