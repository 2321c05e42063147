name: graded
title: Lognormal times, and accuracy that changes smoothly with the time taken
description: >
  a two-parameter logistic model with lognormal times, in which each item's log odds change
  linearly with the standardised residual log time (Bolsinova et al., 2017)
reference: >
  Bolsinova, M., De Boeck, P., & Tijmstra, J. (2017). Modelling conditional dependence between
  response time and accuracy. Psychometrika, 82(4), 1126-1148.
extends: hierarchical
item: [slope]
nodes:
  - {outcome: time, family: lognormal, location: intensity - speed, scale: exp(log_sd)}
  - {outcome: correct, logit: discrimination*ability - difficulty + slope*residual}
start: {slope: 0}
typical: {slope: -0.4}
