# The logarithm of the time is normal.
name: lognormal
arguments: {location: log(median_time), scale: sd_log_time}
let: {z: (log(time) - location)/scale}
log_density: -z**2/2 - log(scale) - log(time) - log(2*pi)/2
log_survival: log_normal_tail(z)
residual: z
quantile: exp(location + scale*normal)
