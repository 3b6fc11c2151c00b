# What `train` takes for images when it is given no config: line drawings and silhouettes, from one
# image of each. Units of size 1 are tuned to a whole upright figure, which may be bent. Those of
# size 2 are tuned to what lies around a chord, and find a figure at any place, turn and size.
vision: {detector: contours}
warp: {copies: 127, stretch: 0.12, bend: 0.13}
shifter: {features: chords, frame: pair-scale}
dendrite: {wiring: tuned, sizes: [1, 2], tile: 0.045}
verify: {match: contours}
