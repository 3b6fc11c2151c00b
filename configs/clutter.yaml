# Accuracy, hits and false alarms as stray points are added.
protocol:
  - expose: {presentations: 1}
  - test: &task {name: full-pass, trials: 400, absent: 0.25, visible: 7, clutter: [7, 14, 21, 33], noise: 0.01}
  - test: {<<: *task, name: search, search: true}
