name: diffusion
title: Evidence accumulates to one of two bounds
description: >
  an unbiased Wiener process whose drift is ability minus difficulty, and whose boundary is the
  person's caution over the item's time pressure (Tuerlinckx & De Boeck, 2005)
reference: >
  Tuerlinckx, F., & De Boeck, P. (2005). Two interpretations of the discrimination parameter.
  Psychometrika, 70(4), 629-650.
person: [log_caution, ability]
uncorrelated: [log_caution]
item: [difficulty, log_pressure, delay]
nodes:
  - outcome: time
    family: wiener
    drift: ability - difficulty
    boundary: exp(log_caution - log_pressure)
    delay: delay
start:
  log_caution: 0.25
  ability: 0.5/sqrt(median_time)
  difficulty: -accuracy_logit/(2.4*sqrt(median_time - 0.75*least_time))
  log_pressure: -log(2.4*sqrt(median_time - 0.75*least_time))
  delay: 0.75*least_time
limits: {delay: [0, 0.995*least_time]}
