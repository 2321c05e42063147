# The published analysis of one data set: density, aov and anovaBF.
# Prints the shortest time in seconds, F and BF10.
suppressMessages(library(BayesFactor))
arguments <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(arguments[1])
bandwidth <- as.numeric(arguments[2])

# The sign change at which the two distribution functions are furthest apart.
crossing <- function(first, second) {
  difference <- first$y - second$y
  at <- which.max(abs(cumsum(difference)))
  first$x[at] + diff(first$x[1:2]) * difference[at] / (difference[at] - difference[at + 1])
}

crossings_of <- function(own) {
  limits <- range(own$rt) + c(-3, 3) * bandwidth
  curves <- lapply(split(own$rt, own$condition), density,
                   bw = bandwidth, from = limits[1], to = limits[2])
  combn(curves, 2, function(pair) crossing(pair[[1]], pair[[2]]))
}

analyse <- function() {
  found <- sapply(split(trials, trials$person), crossings_of)
  long <- data.frame(value = c(found), pair = factor(row(found)), person = factor(col(found)))
  table <- summary(aov(value ~ pair + Error(person / pair), long))[[2]][[1]]
  factor <- anovaBF(value ~ pair + person, long, whichRandom = "person", progress = FALSE)
  c(table[["F value"]][1], extractBF(factor)$bf)
}

set.seed(1)
answer <- analyse()
seconds <- min(replicate(5, system.time(analyse())[["elapsed"]]))
cat(seconds, answer, "\n")
