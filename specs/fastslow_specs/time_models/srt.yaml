name: srt
title: The signed residual time scoring rule
description: >
  the model for which the time left, counted negative after an error, is a sufficient score
  (Maris & van der Maas, 2012)
reference: >
  Maris, G., & van der Maas, H. (2012). Speed-accuracy response models: Scoring rules based on
  response time and accuracy. Psychometrika, 77(4), 615-633.
person: [ability]
item: [difficulty]
nodes:
  - {outcome: time, family: signed_residual_time, advantage: ability - difficulty}
start: {ability: 1, difficulty: -2*accuracy_logit}
