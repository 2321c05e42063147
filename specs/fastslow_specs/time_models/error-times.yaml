# Without this rival, errors that are much slower or faster would pass for a second class.
name: error-times
title: One process whose errors are slower or faster than its correct answers
description: >
  our own model, in which accuracy follows a two-parameter logistic model and log times have a
  sinh-arcsinh distribution whose location, spread and skew differ between errors and correct answers
person: [speed, ability]
item: [discrimination, difficulty, intensity, log_sd, lag]
shared: [skew, log_tail, error_spread, error_skew]
nodes:
  - {outcome: correct, logit: discrimination*ability - difficulty}
  - outcome: time
    family: sinh_arcsinh
    location: intensity + lag*(1 - correct) - speed
    scale: exp(log_sd + log_tail + error_spread*(1 - correct))
    skew: skew + error_skew*(1 - correct)
    tail: exp(log_tail)
start:
  speed: sd_log_time/2
  discrimination: 1
  difficulty: -1.2*accuracy_logit
  intensity: log(median_time)
  log_sd: log(0.85*sd_log_time)
  lag: 0
  skew: 0
  log_tail: 0
  error_spread: 0
  error_skew: 0
limits: {log_tail: [-1.5, 1.5], skew: [-4, 4], error_skew: [-4, 4]}
typical: {lag: 0.3, skew: 0.2, error_spread: 0.2}
