name: two-routes
title: A fast and a slow route to the answer
description: >
  a hidden choice between two routes, which depends on the person and the item, where each route
  has its own difficulties and its own lognormal times (Molenaar & De Boeck, 2018)
reference: >
  Molenaar, D., & De Boeck, P. (2018). Response mixture modeling: Accounting for heterogeneity in
  item characteristics across response times. Psychometrika, 83(2), 279-297.
person: [speed, ability, habit]
item: [discrimination, difficulty_fast, difficulty_slow, intensity, log_sd, rarity]
shared: [saving]
hidden: [shortcut]
nodes:
  - {outcome: shortcut, logit: habit - rarity}
  - {outcome: time, when: {shortcut: 1}, family: lognormal, location: intensity - saving - speed, scale: exp(log_sd)}
  - {outcome: time, when: {shortcut: 0}, family: lognormal, location: intensity - speed, scale: exp(log_sd)}
  - {outcome: correct, when: {shortcut: 1}, logit: discrimination*ability - difficulty_fast}
  - {outcome: correct, when: {shortcut: 0}, logit: discrimination*ability - difficulty_slow}
start:
  speed: sd_log_time/3
  habit: 1
  discrimination: 1
  difficulty_fast: -1.2*accuracy_logit
  difficulty_slow: -1.2*accuracy_logit
  intensity: [log(median_time) + 0.7*sd_log_time, log(median_time), log(median_time) + 1.7*sd_log_time]
  log_sd: [log(0.6*sd_log_time), log(0.75*sd_log_time), log(0.75*sd_log_time)]
  rarity: [0, 2.5, -2.5]
  saving: [1.4*sd_log_time, 2.5*sd_log_time, 1.9*sd_log_time]
limits: {saving: [0.6*sd_log_time, 10], log_sd: [-3, 2], rarity: [-9, 9]}
typical: {difficulty_fast: -1.2*accuracy_logit - 0.8, saving: 1.8*sd_log_time}
