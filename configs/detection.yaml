# Hits and false alarms of the default network, after one clean view of each object.
protocol:
  - expose: {presentations: 1}
  - test: &task {name: table1, trials: 10000, visible: 7, clutter: 7, noise: 0.01}
  - test: {<<: *task, name: crowded, trials: 1000, clutter: 33}
  - test: {<<: *task, name: three, trials: 2000, together: 3, clutter: 0}
  - test: {<<: *task, name: empty, absent: 1}
  - test: {<<: *task, name: empty-crowded, trials: 1000, clutter: 33, absent: 1}
  - test: {<<: *task, name: mirrored, mirror: true}
sweep:
  test.search: [false, true]
