# One process, in which some people are quick on some items and others on others: by item type, by
# place in the test, or near their own level. Without this rival, that would pass for two routes.
name: two-speeds
title: One process, with a second speed that counts for more on some items
description: >
  our own model, in which log times have a sinh-arcsinh distribution and depend on two person
  factors, the second of which has a loading for each item and also changes the spread, and in
  which the log odds change linearly with the residual time
person: [speed, style, ability]
uncorrelated: [speed]
item: [discrimination, difficulty, slope, intensity, loading, log_sd, skew]
shared: [log_tail, widening, link]
nodes:
  - outcome: time
    family: sinh_arcsinh
    location: intensity - speed - loading*style
    scale: exp(log_sd)*exp(widening*style)*exp(log_tail)
    skew: skew
    tail: exp(log_tail)
  - {outcome: correct, logit: discrimination*(ability + link*speed) - difficulty + slope*residual}
start:
  speed: sd_log_time/2
  discrimination: 1
  difficulty: -1.2*accuracy_logit
  slope: 0
  intensity: log(median_time)
  loading: time_contrast*sd_log_time/4
  log_sd: log(0.8*sd_log_time)
  skew: 0
  log_tail: 0
  widening: 0
  link: 0
limits: {log_tail: [-1.5, 1.5], skew: [-4, 4], link: [-8, 8]}
typical: {style: 1, loading: 0.4*time_contrast*sd_log_time, slope: -0.3, skew: 0.2, widening: 0.1, link: 1}
