# The four tree models' conditional fits by psychotools.
# Takes a CSV of categories (0-3, or -1 for none). Prints seconds and log-likelihoods.
suppressMessages(library(psychotools))
category <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE, na.strings = "-1"))
fast <- 1 * (category == 0 | category == 3)
right <- 1 * (category >= 2)
if_fast <- ifelse(fast == 1, right, NA)
if_slow <- ifelse(fast == 0, right, NA)

# Its fastest setting has no standard errors. With them it fails for persons with few responses.
loglik <- function(y) {
  colnames(y) <- paste0("i", seq_len(ncol(y)))
  as.numeric(logLik(raschmodel(y[rowSums(!is.na(y)) > 1, ], hessian = FALSE)))
}
# The speed part is the same in all four models, so it is fitted only once.
seconds <- system.time(
  logliks <- loglik(fast) + c(
    loglik(right),
    loglik(cbind(if_fast, if_slow)),
    loglik(rbind(if_fast, if_slow)),
    loglik(if_fast) + loglik(if_slow)
  )
)[["elapsed"]]
cat(sprintf("%.6f", c(seconds, logliks)))
