# For libraries of 10,000 objects and more, read in a full pass. Finer tiles keep chance hits rare,
# and their longer reach keeps the tolerance for noise.
shifter: {frame: pair, slack: 0.6, focus: 13}
dendrite: {sizes: [4, 5, 6, 7], tile_share: 0.04, reach: 0.5, sigma: 1}
learn: {rule: max-posterior, gate: 1}
