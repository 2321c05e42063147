# Table 7 of Coomans et al. (2016), by position. pK is the probability of score class K.
title: Table 7
model: 2p3i
alphas: [a1, a2, a3]
cells:
  - [p1, p7, p8/(1+a3), p2/(1+a1)]
  - [p10, p4, p5/(1+a2), p11*a3/(a1*a2+a3)]
  - [p11*a1*a2/(a1*a2+a3), p5*a2/(1+a2), p6, p12]
  - [p2*a1/(1+a1), p8*a3/(1+a3), p9, p3]
