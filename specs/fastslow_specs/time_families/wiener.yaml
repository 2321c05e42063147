# A Wiener process with unit noise starts halfway between two bounds. The upper one is correct.
name: wiener
arguments:
  drift: accuracy_logit/(2*sqrt(median_time - least_time/2))
  boundary: 2*sqrt(median_time - least_time/2)
  delay: least_time/2
let:
  u: (time - delay)/boundary**2
  pull: drift*boundary
log_density: log_wiener(u) - 2*log(boundary) + (correct - 1/2)*pull - drift**2*(time - delay)/2
# The series for large times, integrated term by term. At very small times it could pass 1.
log_survival: >
  at_most_zero(softplus(pull) - pull/2 - (pull**2 + pi**2)*u/2 + log(2*pi) + log(1/(pull**2 + pi**2)
  - 3*exp(-4*pi**2*u)/(pull**2 + 9*pi**2) + 5*exp(-12*pi**2*u)/(pull**2 + 25*pi**2)
  - 7*exp(-24*pi**2*u)/(pull**2 + 49*pi**2) + 9*exp(-40*pi**2*u)/(pull**2 + 81*pi**2)))
