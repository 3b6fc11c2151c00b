# What `train` takes for feature tables when it is given no config: rigid patterns of points,
# anywhere and at any rotation, learned from as little as one clean view.
shifter: {frame: pair}
dendrite: {sizes: [4, 5, 6, 7], tile_share: 0.06}
learn: {rule: max-posterior, gate: 1}
