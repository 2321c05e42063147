# Table 1 of Coomans et al. (2016): 18,744 children on two multiplication items.
items: [100 x 3000, 80 x 2]
counts:
  - [435, 245, 428, 1668]
  - [256, 229, 487, 1108]
  - [509, 586, 1382, 2245]
  - [1227, 786, 1624, 5529]
