name: speed-bonus
title: A point for a right answer, and another if it is fast
person: [ability]
item: [difficulty]
log_weight: correct * (1 + fast) * (ability - difficulty)
