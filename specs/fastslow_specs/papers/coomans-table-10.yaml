# Table 10 of Coomans et al. (2016), by position. pK is the probability of score class K.
title: Table 10
model: cdm
alphas: [a]
where:
  D2: 1 + a
  D3: 1 + a + a**2
  D4: 1 + a + a**2 + a**3
cells:
  - [p1, p2*a/D2, p3*a**2/D3, p4*a**3/D4]
  - [p2/D2, p3*a/D3, p4*a**2/D4, p5*a**2/D3]
  - [p3/D3, p4*a/D4, p5*a/D3, p6*a/D2]
  - [p4/D4, p5/D3, p6/D2, p7]
