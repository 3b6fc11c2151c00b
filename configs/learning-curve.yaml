# A learning curve, with objects as unequally frequent as words are.
learn: {gate: 2}
protocol:
  - repeat:
      times: 10
      steps:
        - expose: {presentations: 20, zipf: 1, noise: 0.01}
        - test: &task {name: common, objects: o0..o9, trials: 500, visible: 7, clutter: 7, noise: 0.01}
        - test: {<<: *task, name: rare, objects: o100..o199}
