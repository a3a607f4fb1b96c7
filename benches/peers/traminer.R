# TraMineR's side of `cargo xtask compare traminer`: Rscript traminer.R FILE FIRST LAST COVARIATE
# Prints a line for each job: its name, its best time of five in seconds, and its result.
suppressMessages(library(TraMineR))
args <- commandArgs(TRUE)
table <- read.csv(args[1], check.names = FALSE)
rows <- suppressMessages(seqdef(table[, match(args[2], names(table)):match(args[3], names(table))]))

report <- function(name, work, result) {
  seconds <- Inf
  for (run in 1:5) seconds <- min(seconds, system.time(value <- suppressMessages(work()))[["elapsed"]])
  cat(name, seconds, format(result(value), digits = 15), "\n")
  invisible(value)
}
over_pairs <- function(square) sum(square) / 2

om <- report("om", function() seqdist(rows, "OM", sm = "TRATE", indel = 1), over_pairs)
report("om-spell", function() seqdist(rows, "OMspell", sm = "TRATE", indel = 1), over_pairs)
report("dhd", function() seqdist(rows, "DHD"), over_pairs)
report("chi2", function() seqdist(rows, "CHI2"), over_pairs)
group <- factor(table[[args[4]]])
report("discrepancy", function() dissassoc(om, group, R = 1000), function(test) test$stat["Pseudo F", 1])
report("describe", function() {
  list(seqST(rows), seqient(rows), seqici(rows), seqtransn(rows), seqstatd(rows), seqmeant(rows), seqtrate(rows), seqtab(rows))
}, function(figures) mean(figures[[1]]))
