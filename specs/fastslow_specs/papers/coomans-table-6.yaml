# Table 6 of Coomans et al. (2016), by position. Item i is in the rows and item j in the columns.
title: Table 6
model: tree
given: person
where:
  i1: speed - intensity_1
  i2: ability_fast - difficulty_fast_1
  i3: ability_slow - difficulty_slow_1
  j1: speed - intensity_2
  j2: ability_fast - difficulty_fast_2
  j3: ability_slow - difficulty_slow_2
  Z22: (1 + exp(i1)) * (1 + exp(i2)) * (1 + exp(j1)) * (1 + exp(j2))
  Z23: (1 + exp(i1)) * (1 + exp(i2)) * (1 + exp(j1)) * (1 + exp(j3))
  Z32: (1 + exp(i1)) * (1 + exp(i3)) * (1 + exp(j1)) * (1 + exp(j2))
  Z33: (1 + exp(i1)) * (1 + exp(i3)) * (1 + exp(j1)) * (1 + exp(j3))
cells:
  - [exp(i1+j1)/Z22, exp(i1)/Z23, exp(i1+j3)/Z23, exp(i1+j1+j2)/Z22]
  - [exp(j1)/Z32, 1/Z33, exp(j3)/Z33, exp(j1+j2)/Z32]
  - [exp(i3+j1)/Z32, exp(i3)/Z33, exp(i3+j3)/Z33, exp(i3+j1+j2)/Z32]
  - [exp(i1+i2+j1)/Z22, exp(i1+i2)/Z23, exp(i1+i2+j3)/Z23, exp(i1+i2+j1+j2)/Z22]
