# The time past the onset, over its mean, is 1 + variation*z. It has a Wald distribution.
name: inverse_gaussian
title: inverse Gaussian
shapes:
  variation: {least: 0.02, start: 0.4, most: 3}   # sd / (mean - onset)
log_density: -z**2/(2*(1 + variation*z)) - 3*log(1 + variation*z)/2 - log(2*pi)/2
