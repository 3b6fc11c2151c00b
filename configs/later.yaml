# Adding 200 objects to 200 that are already learned.
world: {objects: 400}
learn: {gate: 2}
protocol:
  - expose: {objects: o0..o199, presentations: 20, noise: 0.01}
  - test: &old {name: old-before, objects: o0..o199, trials: 10000, visible: 7, clutter: 7, noise: 0.01}
  - expose: {objects: o200..o399, presentations: 20, noise: 0.01}
  - test: {<<: *old, name: new, objects: o200..o399}
  - test: {<<: *old, name: old-after}
