name: cim-2pl
title: Conditional independence with item discriminations
extends: tree-2pl
equal:
  ability_slow: ability_fast
  difficulty_slow: difficulty_fast
  discrimination_slow: discrimination_fast
