# Linked views (the paper's Figure 10). A solid turns between two scenes, and the search of the
# second is measured, first without links and then with them.
world: {kind: solids}
views: {layout: even}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite: {sizes: [2], tiling: log-polar, tile: 0.06, sectors: 20, offsets: 2, edges: hard}
learn: {rule: sum, gain: 2000, pseudocount: 0.05}
verify: {tolerance: 0.7, false_alarms: 1e6}
search: {support: 40}
protocol:
  - expose: {presentations: 1000, noise: 0.0087}
  - test: &turning {name: unlinked, trials: 2000, search: true, spin: 10, noise: 0.0087}
  - set: {search.links: 20}
  - test: {<<: *turning, name: jumping, spin: 60}
  - test: {<<: *turning, name: linked}
