name: 2p3i
title: One ability; fast and slow difficulties
extends: tree
equal: {ability_slow: ability_fast}
