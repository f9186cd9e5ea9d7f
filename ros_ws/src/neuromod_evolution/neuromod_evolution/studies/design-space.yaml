# Lo's design space (2012, ch. 4), one axis at a time: which kind of modulation helps to remember?
# The base is a channel from neurons in a window, over evolved links, that fades and adds to gains.
experiment:
  task: tmaze-strict
  controller: {model: design-space, neurons: 6, mirrored: true}
  search:
    {population: 100, episodes: 4, memory: 0.5, mutation_size: 0.2, validate_every: 30,
     target_success: 0.95}
arms:
  base:
  source dedicated: {controller.source: dedicated}
  source ordinary: {controller.source: ordinary}
  source receiver: {controller.source: receiver}
  source network: {controller.source: network}
  range distance: {controller.range: distance}
  range global: {controller.range: global}
  range group: {controller.range: group}
  time instant: {controller.time: instant}
  time delayed: {controller.time: delayed}
  time held: {controller.time: held}
  time latched: {controller.time: latched}
  property weight: {controller.property: weight}
  property rate: {controller.property: rate}
  property bias: {controller.property: bias}
  property sensors: {controller.property: sensors}
  effect scale: {controller.effect: scale}
  effect select: {controller.effect: select}
  effect replace: {controller.effect: replace}
  effect accumulate: {controller.effect: accumulate}
baseline: base
measure: time
seeds: 20
steps: 40e6
