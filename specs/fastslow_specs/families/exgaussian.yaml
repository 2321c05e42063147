# A normal with standard deviation sigma, plus an exponential with mean tau.
name: exgaussian
title: ex-Gaussian
shapes:
  tail: {least: 0.1, start: 1.5, most: 15}   # tau / sigma
log_density: >
  log(sqrt(1 + tail**2)/tail) + 1/(2*tail**2) - z*sqrt(1 + tail**2)/tail - 1
  + log(erfc((1/tail - tail - z*sqrt(1 + tail**2))/sqrt(2))/2)
