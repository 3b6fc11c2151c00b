# Made photographs.h5 and photographs-recording.h5 in the first release. They are never made again.
vision: {detector: segments}
views: {count: 60, layout: even}
shifter: {frame: pair-scale, features: chains, acuity: 0.01}
dendrite: {wiring: kd-tree, sizes: [3, 4]}
learn: {chance: false}
verify: {match: projection}
protocol:
  - expose: {file: meshes}
  - lesion: {tiles: 0.5, synapses: 0.05}
  - record: {probes: [projections], population: 4}
  - test: {name: recorded, file: photographs, search: true}
