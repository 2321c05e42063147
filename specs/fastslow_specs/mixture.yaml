# A condition's density, from the densities of two strategies at the same time and the share of
# trials that use the slow one.
name: mixture
density: (1 - weight)*fast + weight*slow
