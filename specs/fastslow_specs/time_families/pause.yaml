# A lognormal time that says nothing about how the answer was reached, so its residual is 0.
name: pause
arguments: {location: log(median_time) + 4*sd_log_time, scale: 2*sd_log_time}
let: {z: (log(time) - location)/scale}
log_density: -z**2/2 - log(scale) - log(time) - log(2*pi)/2
log_survival: log_normal_tail(z)
residual: 0
quantile: exp(location + scale*normal)
