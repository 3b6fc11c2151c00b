# What `train` takes for images when it is given no config: upright line drawings and silhouettes,
# anywhere and at any size, from one image of each. A branch is a pair of nearby oriented features,
# and roughly where in the figure they are.
vision: {detector: strokes, spacing: 0.11}
warp: {copies: 63}
shifter: {frame: translate, standardize: true, capacity: 64, window: 2.5}
dendrite:
  {sizes: [2], tile: 0.4, offsets: 4, orientations: 4, directed: false, place: 2.5, edges: hard}
learn: {rule: sum, gain: 40, balance: 1}
verify: {match: elastic, false_alarms: 0.1}
