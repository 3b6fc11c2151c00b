# Made handwriting.h5 and handwriting-recording.h5 in the first release. They are never made again.
vision: {detector: strokes, spacing: 0.11}
warp: {copies: 7}
shifter: {frame: translate, standardize: true, capacity: 64, window: 2.5}
dendrite:
  {sizes: [2], tile: 0.4, offsets: 4, orientations: 4, directed: false, place: 2.5, edges: hard}
learn: {rule: sum, gain: 40, balance: 1}
verify: {match: elastic, false_alarms: 0.1}
protocol:
  - expose: {file: letters}
  - lesion: {units: 0.05}
  - record: {probes: [vision, objects], population: 4}
  - test: {name: recorded, file: letters, search: true}
