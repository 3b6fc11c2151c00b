# How many fixations top-down attention saves a search, which ends by MATCH or at a threshold.
protocol:
  - expose: {presentations: 1}
  - test: &task {name: steered, search: true, trials: 2000, visible: 7, clutter: [7, 14, 21], noise: 0.01}
  - set: {search.threshold: 1e7, search.stop: threshold}
  - test: {<<: *task, name: steered-threshold, clutter: 7}
  - lesion: {top_down: 1}
  - test: {<<: *task, name: bottom-up-threshold, clutter: 7}
  - set: {search.stop: match}
  - test: {<<: *task, name: bottom-up}
