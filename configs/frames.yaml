# What each frame is blind to. Points have angles here, as `orient` needs.
world: {objects: 50, oriented: true}
dendrite: {sizes: [3, 4, 5]}
protocol:
  - expose: {presentations: 1, rotation: 0, jitter: 0}
  - test: &same {name: same, trials: 300, rotation: 0, jitter: 0, visible: 7, clutter: 3, noise: 0.01}
  - test: {<<: *same, name: moved, jitter: 2}
  - test: {<<: *same, name: turned, jitter: 2, rotation: random}
  - test: {<<: *same, name: resized, jitter: 2, rotation: random, size: 2}
sweep:
  shifter.frame: [none, translate, orient, pair, pair-scale]
