name: flexible
title: One process whose times may be skewed, bounded or heavy-tailed
description: >
  our own model, in which log times have a sinh-arcsinh distribution (Jones & Pewsey, 2009) whose
  location, spread and skew vary by person and by item, and in which the log
  odds and the discrimination change smoothly with the residual time
reference: >
  Jones, M. C., & Pewsey, A. (2009). Sinh-arcsinh distributions. Biometrika, 96(4), 761-780.
person: [speed, spread, ability]
item: [discrimination, difficulty, slope, intensity, loading, log_sd, skew]
shared: [log_tail, lean, curve, fade]
nodes:
  - outcome: time
    family: sinh_arcsinh
    location: intensity - loading*speed
    scale: exp(log_sd)*exp(spread)*exp(log_tail)
    skew: skew + lean*spread
    tail: exp(log_tail)
  - outcome: correct
    logit: (discrimination*ability - difficulty)*(1 + fade*residual) + residual*(slope + curve*residual)
start:
  spread: 0.1
  discrimination: 1
  difficulty: -1.2*accuracy_logit
  slope: 0
  intensity: log(median_time)
  loading: sd_log_time/2
  log_sd: log(0.85*sd_log_time)
  skew: 0
  log_tail: 0
  lean: 0
  curve: 0
  fade: 0
limits: {log_tail: [-1.5, 1.5], skew: [-4, 4], lean: [-2, 2]}
typical: {speed: 1, spread: 0.25, slope: -0.3, skew: 0.3, log_tail: -0.15, curve: -0.1, fade: -0.1}
