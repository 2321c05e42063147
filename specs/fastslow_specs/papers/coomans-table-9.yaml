# Table 9 of Coomans et al. (2016), by position. pK is the probability of score class K.
title: Table 9
model: cim
alphas: [a1, a2]
where:
  D: 1 + a1 + a2 + a1*a2
cells:
  - [p1, p2/(1+a2), p4*a1/D, p6*a1/(1+a1)]
  - [p2*a2/(1+a2), p3, p5*a1/(1+a1), p4*a1*a2/D]
  - [p4*a2/D, p5/(1+a1), p7, p8*a2/(1+a2)]
  - [p6/(1+a1), p4/D, p8/(1+a2), p9]
