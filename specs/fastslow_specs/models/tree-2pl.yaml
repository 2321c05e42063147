name: tree-2pl
title: Two-level branching model with item discriminations
person: [speed, ability_fast, ability_slow]
item: [intensity, difficulty_fast, difficulty_slow,
       discrimination_speed, discrimination_fast, discrimination_slow]
nodes:
  - {outcome: fast, logit: discrimination_speed*speed - intensity}
  - {outcome: correct, when: {fast: 1}, logit: discrimination_fast*ability_fast - difficulty_fast}
  - {outcome: correct, when: {fast: 0}, logit: discrimination_slow*ability_slow - difficulty_slow}
