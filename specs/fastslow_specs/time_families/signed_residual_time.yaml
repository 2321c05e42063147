# The score is the share of the time that is left, and negative for an error.
name: signed_residual_time
arguments: {advantage: 2*accuracy_logit}
let: {score: (2*correct - 1)*(1 - time/deadline)}
log_density: score*advantage - log_sinhc(advantage) - log(2*deadline)
log_survival: log(1 - time/deadline) + log_sinhc((1 - time/deadline)*advantage) - log_sinhc(advantage)
