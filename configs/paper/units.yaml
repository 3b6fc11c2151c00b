# Section 5: error against the length of the hashed bit vector, which is votes over one pool.
shifter: {frame: pair}
dendrite: {sizes: [4], tile: 0.03, edges: hard}
learn: {rule: votes}
protocol:
  - expose: {presentations: 100, noise: 0.01}
  - test: {trials: 5000, visible: 7, clutter: 7, noise: 0.01}
sweep:
  dendrite.units: [1e4, 3e4, 1e5, 3e5, 1e6, 1e7, 1e8]
