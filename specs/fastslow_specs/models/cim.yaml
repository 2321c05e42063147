name: cim
title: Conditional independence of speed and accuracy
extends: tree
equal: {ability_slow: ability_fast, difficulty_slow: difficulty_fast}
