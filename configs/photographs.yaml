# Beis and Lowe: solids in photographs. Train it on meshes, and then recognise with --search and
# --camera.
vision: {detector: segments}
views: {count: 300, layout: even}
shifter: {frame: pair-scale, features: chains, acuity: 0.01}
dendrite: {wiring: kd-tree, sizes: [3, 4]}
learn: {chance: false}
verify: {match: projection}
