name: cdm
title: Conditional dependence by the signed residual time score
person: [ability]
item: [difficulty]
log_weight: (correct*fast + (correct - fast)/2 + 1/2) * (ability - difficulty)
