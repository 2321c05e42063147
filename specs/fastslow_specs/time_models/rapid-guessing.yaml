name: rapid-guessing
title: Some responses are quick guesses
description: >
  a hidden class of guesses, whose time and accuracy are the same on every item and whose share
  varies by person, beside lognormal, two-parameter logistic solutions (Wang & Xu, 2015)
reference: >
  Wang, C., & Xu, G. (2015). A mixture hierarchical model for response times and response
  accuracy. British Journal of Mathematical and Statistical Psychology, 68(3), 456-477.
person: [speed, ability, haste]
item: [discrimination, difficulty, intensity, log_sd]
shared: [chance, rarity, glance, log_glance_sd]
hidden: [guess]
nodes:
  - {outcome: guess, logit: haste - rarity}
  - {outcome: time, when: {guess: 1}, family: lognormal, location: glance, scale: exp(log_glance_sd)}
  - {outcome: time, when: {guess: 0}, family: lognormal, location: intensity - speed, scale: exp(log_sd)}
  - {outcome: correct, when: {guess: 1}, probability: chance}
  - {outcome: correct, when: {guess: 0}, logit: discrimination*ability - difficulty}
start:
  speed: sd_log_time/2
  haste: 1
  discrimination: 1
  difficulty: -1.2*accuracy_logit
  intensity: log(median_time)
  log_sd: log(0.75*sd_log_time)
  chance: 0.35
  rarity: [3.5, 2]
  glance: [log(median_time) - 3*sd_log_time, log(median_time) - 1.5*sd_log_time]
  log_glance_sd: log(0.7*sd_log_time)
limits: {chance: [0.001, 0.999], rarity: [-9, 9], log_glance_sd: [-2.5, 1]}
typical: {haste: 1.3, rarity: 2.7, chance: 0.25, glance: log(median_time) - 3.5*sd_log_time}
