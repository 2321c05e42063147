# Table 8 of Coomans et al. (2016), by position. pK is the probability of score class K.
title: Table 8
model: 3p2i
alphas: [a]
cells:
  - [p1, p7, p8, p2/(1+a)]
  - [p11, p4, p5/(1+a), p12]
  - [p13, p5*a/(1+a), p6, p14]
  - [p2*a/(1+a), p9, p10, p3]
