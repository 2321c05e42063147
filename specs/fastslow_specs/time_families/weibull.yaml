name: weibull
arguments: {scale: median_time, shape: 1.2/sd_log_time}
let: {z: shape*(log(time) - log(scale))}
log_density: z - exp(z) + log(shape) - log(time)
log_survival: -exp(z)
residual: (z + 0.5772)/1.2825   # z has a Gumbel distribution, with this mean and SD.
quantile: scale*exp(log(-log_normal_tail(normal))/shape)
