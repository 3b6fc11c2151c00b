# Figure 7: the strict rule sends every object that shares a configuration with the scene to MATCH.
# The speed-up is the number of objects over `match_calls`.
shifter: {frame: pair}
dendrite: {sizes: [4], tile: 0.03, edges: hard}
learn: {rule: strict}
protocol:
  - expose: {presentations: 100, noise: 0.01}
  - test: {trials: 500, visible: 7, clutter: [0, 3, 7, 10, 14], noise: 0.01}
sweep:
  world.objects: [50, 100, 200]
