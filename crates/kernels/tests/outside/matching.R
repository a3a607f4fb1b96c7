# Writes matching.txt: TraMineR's optimal matching of random rows, under each normalisation.
# Run it in this directory.
suppressMessages(library(TraMineR))
set.seed(1)
draw <- function(length) sample(letters[1:4], length, replace = TRUE, prob = 4:1)
rows <- lapply(c(12, 12, 3, 20, 7, 1, 15, 9), draw)
data <- suppressMessages(seqdef(sapply(rows, paste, collapse = "-")))
lines <- c(sapply(rows, paste, collapse = ""), "")
for (norm in c("none", "maxlength", "gmean", "maxdist", "YujianBo")) {
  for (indel in c(1, 0.75)) {
    square <- suppressMessages(seqdist(data, "OM", indel = indel, sm = "TRATE", norm = norm))
    lines <- c(lines, paste(c(norm, indel, signif(square[lower.tri(square)], 8)), collapse = " "))
  }
}
writeLines(lines, "matching.txt")
