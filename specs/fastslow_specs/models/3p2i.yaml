name: 3p2i
title: Fast and slow abilities; one difficulty
extends: tree
equal: {difficulty_slow: difficulty_fast}
