# Line drawings and silhouettes, from one image of each. `train` takes this for images.
vision: {detector: strokes}
shifter: {frame: pair, capacity: 2}
dendrite: {sizes: [2]}
learn: {rule: sum}
