# The same hole, before the shifter and after it. Before, it hides one part of the scene. After, it
# hides one part of every fixation, wherever the object is.
protocol:
  - expose: {presentations: 1}
  - lesion: {map: 1, region: [-.inf, -.inf, 0, .inf]}
  - test: &task {name: before, trials: 500, x: [-2, 0, 2], jitter: 0, visible: 7, clutter: 7, noise: 0.01}
  - lesion: {undo: true, shifted_map: 1, region: [-.inf, 0.1, .inf, .inf]}
  - test: {<<: *task, name: after}
