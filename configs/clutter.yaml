# Accuracy as stray points are added: all within the object's disc, and spread so that they are
# never denser than seven to a disc.
protocol:
  - expose: {presentations: 1}
  - test: {trials: 100, visible: 7, noise: 0.01}
sweep:
  test.search: [false, true]
  strays:
    - {label: 33 in the disc, test.clutter: 33}
    - {label: 50 in the disc, test.clutter: 50}
    - {label: 75 in the disc, test.clutter: 75}
    - {label: 110 in the disc, test.clutter: 110}
    - {label: 165 in the disc, test.clutter: 165}
    - {label: 300 in the disc, test.clutter: 300}
    - {label: 33 spread, test.clutter: 33, test.area: 4.7}
    - {label: 75 spread, test.clutter: 75, test.area: 10.7}
    - {label: 165 spread, test.clutter: 165, test.area: 23.6}
    - {label: 300 spread, test.clutter: 300, test.area: 42.9}
