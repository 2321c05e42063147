# Without this, a second speed could hide two routes or a few guesses behind the two-speeds model.
name: two-speeds-routes
title: A fast and a slow route, beside a second speed that counts for more on some items
description: >
  our own model, with a hidden choice between two lognormal routes that depends on the item and on
  the person's speeds, and with two person factors of time as in the two-speeds model
person: [speed, style, ability]
uncorrelated: [speed]
item: [discrimination, difficulty, intensity, loading, log_sd, rarity]
shared: [saving, ease, lure, widening, link]
hidden: [shortcut]
nodes:
  - {outcome: shortcut, logit: lure*speed - rarity}
  - outcome: time
    family: lognormal
    location: intensity - speed - loading*style - saving*shortcut
    scale: exp(log_sd)*exp(widening*style)
  - {outcome: correct, logit: discrimination*(ability + link*speed) - difficulty + ease*shortcut}
start:
  speed: sd_log_time/3
  discrimination: 1
  difficulty: -1.2*accuracy_logit
  intensity: [log(median_time) + 0.7*sd_log_time, log(median_time)]
  loading: time_contrast*sd_log_time/4
  log_sd: [log(0.55*sd_log_time), log(0.7*sd_log_time)]
  rarity: [0, 3]
  saving: [1.4*sd_log_time, 2.7*sd_log_time]
  ease: 0
  lure: 0
  widening: 0
  link: 0
limits: {saving: [0.6*sd_log_time, 10], log_sd: [-3, 2], rarity: [-9, 9], link: [-8, 8], lure: [-20, 20]}
typical:
  style: 1
  loading: 0.3*time_contrast*sd_log_time
  saving: 1.8*sd_log_time
  ease: 0.8
  lure: 2
  widening: 0.1
  link: 1
