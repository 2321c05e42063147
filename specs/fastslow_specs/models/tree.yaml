name: tree
title: Two-level branching model
person: [speed, ability_fast, ability_slow]
item: [intensity, difficulty_fast, difficulty_slow]
nodes:
  - {outcome: fast, logit: speed - intensity}
  - {outcome: correct, when: {fast: 1}, logit: ability_fast - difficulty_fast}
  - {outcome: correct, when: {fast: 0}, logit: ability_slow - difficulty_slow}
