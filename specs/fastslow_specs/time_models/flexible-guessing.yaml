# Without this, skewed solution times could hide a few guesses behind the flexible model.
name: flexible-guessing
title: Quick guesses, beside solutions whose times may be skewed
description: >
  the rapid-guessing model with sinh-arcsinh solution times, whose skew varies by item and whose
  residual changes the log odds linearly
extends: rapid-guessing
item: [slope, skew]
shared: [log_tail]
nodes:
  - {outcome: guess, logit: haste - rarity}
  - {outcome: time, when: {guess: 1}, family: lognormal, location: glance, scale: exp(log_glance_sd)}
  - outcome: time
    when: {guess: 0}
    family: sinh_arcsinh
    location: intensity - speed
    scale: exp(log_sd)*exp(log_tail)
    skew: skew
    tail: exp(log_tail)
  - {outcome: correct, when: {guess: 1}, probability: chance}
  - {outcome: correct, when: {guess: 0}, logit: discrimination*ability - difficulty + slope*residual}
start: {rarity: 3, glance: log(median_time) - 2.5*sd_log_time, slope: 0, skew: 0, log_tail: 0}
limits: {log_tail: [-1.5, 1.5], skew: [-4, 4]}
typical: {slope: -0.3, skew: -0.2}
