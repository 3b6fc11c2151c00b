# Table 1, with the paper's own network: hard tiles of 0.03, configurations of four, and votes.
shifter: {frame: pair, capacity: 12}
dendrite: {sizes: [4], tile: 0.03, edges: hard}
learn: {rule: votes}
protocol:
  - expose: {presentations: 100, noise: 0.01}
  - test: {trials: 5000, visible: 7, clutter: 7, noise: 0.01}
sweep:
  world.labels: [0, 16]
  world.points: [10, 12]
  world.objects: [50, 100, 200]
