# A world of mesh files, under the network of solids.yaml. For your own, add --set world.file=FOLDER.
world: {kind: meshes, file: meshes}
views: {layout: even}
shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}
dendrite: {sizes: [2], tiling: log-polar, tile: 0.06, sectors: 20, offsets: 2, edges: hard}
learn: {rule: sum, gain: 2000, pseudocount: 0.05}
verify: {tolerance: 0.7, false_alarms: 1e6}
protocol:
  - expose: {presentations: 1000, noise: 0.0087}
  - test: {name: cluttered, clutter: 10, noise: 0.0087}
  - test: {name: alone, noise: 0.0087}
