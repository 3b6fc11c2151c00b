shifter: {frame: pair}
dendrite: {sizes: [4], tile_share: 0.04, units: 4294967296}
learn: {rule: votes}
