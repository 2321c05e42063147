# The time past the onset, over its mean, is 1 + variation*z. Its logarithm is normal.
name: shifted_lognormal
title: shifted lognormal
shapes:
  variation: {least: 0.02, start: 0.4, most: 2}   # sd / (mean - onset)
log_density: >
  log(variation) - log(1 + variation*z) - log(2*pi*log(1 + variation**2))/2
  - (log(1 + variation*z) + log(1 + variation**2)/2)**2 / (2*log(1 + variation**2))
