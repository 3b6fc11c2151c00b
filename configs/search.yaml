# A lean network for `recognize --search`, up to a million objects and more. It has one pool, with
# 32-bit unit ids. Two of its units that agree send an object to MATCH, which does the rest.
shifter: {frame: pair, focus: 14}
dendrite: {sizes: [4], tile_share: 0.04, reach: 0.125, units: 4294967296}
learn: {rule: votes}
# Among so many objects, the right match is not always unlikely enough to be `detected`.
search: {enough: 0.02, tries: 1}
