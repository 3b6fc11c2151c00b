# Figure 2: a house's roof is also a robot arm's gripper. Once the arm has been learned, the roof
# tells half as much, and a corner of the wall as much as ever. See `score` in trials.csv.
world: {kind: table, file: figure2.csv}
dendrite: {sizes: [3], edges: hard}
learn: {rule: max-posterior, chance: false}
protocol:
  - expose: {objects: house}
  - test: {name: house-alone, file: figure2-scenes.csv}
  - expose: {objects: arm}
  - test: {name: with-the-arm, file: figure2-scenes.csv}
