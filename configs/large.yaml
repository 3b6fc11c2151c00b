# For libraries of 10,000 objects and more, read in a full pass. Finer tiles keep chance hits rare.
shifter: {frame: pair}
dendrite: {sizes: [4, 5, 6, 7], tile_share: 0.04}
learn: {rule: max-posterior, gate: 1}
