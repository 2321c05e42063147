# Fits each table with glm.fit. Prints the seconds that the loop took, then each deviance.
arguments <- commandArgs(trailingOnly = TRUE)
tables <- as.matrix(read.table(arguments[1]))
design <- as.matrix(read.table(arguments[2]))
family <- poisson()
deviances <- numeric(nrow(tables))
seconds <- system.time(suppressWarnings(
  for (row in seq_len(nrow(tables))) {
    deviances[row] <- tryCatch(glm.fit(design, tables[row, ], family = family)$deviance,
                               error = function(problem) NaN)
  }
))[["elapsed"]]
cat(sprintf("%.10g", c(seconds, deviances)))
