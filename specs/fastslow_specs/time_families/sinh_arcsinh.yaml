# The logarithm of the time has the distribution of Jones and Pewsey (2009). A positive skew
# lengthens the slow tail. A tail of 1 is normal, less is heavier, and more is lighter.
name: sinh_arcsinh
arguments: {location: log(median_time), scale: sd_log_time, skew: 0, tail: 1}
let:
  z: (log(time) - location)/scale
  score: sinh(tail*asinh(z) - skew)
log_density: >
  -score**2/2 + log((1 + score**2)/(1 + z**2))/2 + log(tail) - log(scale) - log(time) - log(2*pi)/2
log_survival: log_normal_tail(score)
residual: score
quantile: exp(location + scale*sinh((asinh(normal) + skew)/tail))
