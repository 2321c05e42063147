# Fits with a covariate or two groups by lme4. Takes a CSV of responses, and which of the two.
# Prints seconds, the log-likelihood, then the estimates that speed_after_fit.py compares.
suppressMessages(library(lme4))
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[1])
d$item <- factor(d$item)
control <- glmerControl(optimizer = "bobyqa", optCtrl = list(maxfun = 1e6))

covariates <- function() {
  # With speed and ability uncorrelated, each node is a model of its own, and quadrature applies.
  fit <- function(formula) glmer(formula, d, binomial, control, nAGQ = 9)
  speed <- fit(fast ~ 0 + item + (1 | person))
  accuracy <- fit(correct ~ 0 + item + fast + fast:kind + fast:position + (1 | person))
  c(logLik(speed) + logLik(accuracy), tail(fixef(accuracy), 3))
}

groups <- function() {
  # With two person parameters lme4 has only the Laplace approximation.
  long <- rbind(transform(d, y = fast, node = 0), transform(d, y = correct, node = 2 - fast))
  long$cell <- interaction(long$item, long$node)
  long <- transform(long, s0 = (node == 0) * (1 - group), a0 = (node > 0) * (1 - group),
                    s1 = (node == 0) * group, a1 = (node > 0) * group)
  formula <- y ~ 0 + cell + s1 + a1 + (0 + s0 + a0 | person) + (0 + s1 + a1 | person)
  fit <- glmer(formula, long, binomial, control)
  c(logLik(fit), fixef(fit), getME(fit, "theta"))
}

seconds <- system.time(found <- get(arguments[2])())[["elapsed"]]
cat(sprintf("%.6f", c(seconds, found)))
