name: gamma
arguments: {mean: median_time, shape: 1/sd_log_time**2}
log_density: shape*(log(shape) + log(time) - log(mean) - time/mean) - loggamma(shape) - log(time)
residual: sqrt(shape)*(time/mean - 1)
