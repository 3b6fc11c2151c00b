# Figure 8: objects go to MATCH in the order of their votes, so the calls are the true object's `rank`.
shifter: {frame: pair}
dendrite: {sizes: [4], tile: 0.03, edges: hard}
learn: {rule: votes}
protocol:
  - expose: {presentations: 100, noise: 0.01}
  - test: {trials: 1000, top: 200, visible: 8, clutter: [0, 4, 8, 12, 16, 24, 32], noise: 0.01}
