name: hierarchical
title: Lognormal times, independent of accuracy given the person
description: >
  a two-parameter logistic model of accuracy with lognormal times, which are independent given
  a person's ability and speed (van der Linden, 2007)
reference: >
  van der Linden, W. J. (2007). A hierarchical framework for modeling speed and accuracy on test
  items. Psychometrika, 72(3), 287-308.
person: [ability, speed]
item: [discrimination, difficulty, intensity, log_sd]
nodes:
  - {outcome: time, family: lognormal, location: intensity - speed, scale: exp(log_sd)}
  - {outcome: correct, logit: discrimination*ability - difficulty}
start:
  speed: sd_log_time/2
  discrimination: 1
  difficulty: -1.2*accuracy_logit
  intensity: log(median_time)
  log_sd: log(0.85*sd_log_time)
