# Writes panel.csv, a small table with weights, gaps and unequal lengths, and traminer.json, what
# TraMineR 2.2-13, WeightedCluster 1.6-4 and R make of it. Run it in this directory.
suppressMessages({
  library(TraMineR)
  library(WeightedCluster)
})
quietly <- function(call) suppressWarnings(suppressMessages(call))
set.seed(1)
n <- 80
sex <- sample(c("f", "m"), n, replace = TRUE)
region <- sample(c("east", "north", "south", "west"), n, replace = TRUE)
year <- sample(1990:1997, n, replace = TRUE)
walk <- function(states, odds, length, width) {
  row <- sample(states, 1, prob = odds)
  for (at in 2:length) row[at] <- if (runif(1) < 0.6) row[at - 1] else sample(states, 1, prob = odds)
  # The first six positions are a table of equal lengths.
  row[setdiff(which(runif(length) < 0.06), c(6, length))] <- NA
  row[1:width]
}
work <- t(sapply(1:n, function(i) {
  odds <- c(if (sex[i] == "f") 12 else 1, if (year[i] > 1993) 4 else 0.3, 1, if (region[i] == "south") 3 else 0.3)
  walk(c("a", "b", "c", "d"), odds, sample(6:11, 1), 11)
}))
work[76:80, ] <- work[c(1, 1, 2, 3, 3), ]
home <- t(replicate(n, walk(c("x", "y"), c(1, 1), 6, 6)))
colnames(work) <- paste0("work", 1:11)
colnames(home) <- paste0("home", 1:6)
weight <- round(runif(n, 0.2, 3), 2)
school <- replace(sample(c("state", "private"), n, replace = TRUE), c(4, 9, 30), NA)
panel <- data.frame(id = 1:n, weight, sex, region, year, school, work, home)
write.csv(panel, "panel.csv", row.names = FALSE, quote = FALSE, na = "")

weight <- weight / mean(weight)
define <- function(table) quietly(seqdef(table, weights = weight))
rows <- define(work)
start <- define(work[, 1:6])
channels <- list(start, define(home))
distances <- function(data, ...) quietly(seqdist(data, ..., with.missing = TRUE))
summed <- function(...) quietly(seqMD(channels, ..., what = "diss", with.missing = c(TRUE, TRUE)))
# Each row's distance to the next, and the sum over all pairs.
digest <- function(square) c(square[cbind(1:(n - 1), 2:n)], sum(square) / 2)
flat <- function(table) as.vector(t(table))

om <- distances(rows, "OM", sm = "TRATE", indel = 1)
chi2 <- distances(rows, "CHI2")
costs <- quietly(seqcost(rows, "TRATE", with.missing = TRUE))$sm
write.csv(costs, "costs.csv")
states <- quietly(seqstatd(rows))
alone <- function(column) {
  known <- !is.na(column)
  test <- dissassoc(om[known, known], factor(column[known]), weights = weight[known], R = 5000, weight.permutation = "diss")
  list(f = test$stat["Pseudo F", 1], r2 = test$stat["Pseudo R2", 1], p = test$stat["Pseudo F", 2], discrepancy = test$groups$discrepancy)
}
together <- dissmfacw(om ~ sex + region + factor(year), data = panel, weights = weight, R = 10)$mfac
tree <- quietly(disstree(om ~ sex + region + year, data = data.frame(sex = factor(sex), region = factor(region), year),
  weights = weight, min.size = 0.1, max.depth = 4, R = 200, pval = 1, weight.permutation = "diss"))
cuts <- function(method) lapply(2:6, cutree, tree = hclust(as.dist(chi2), method, members = weight))
clusters <- cuts("ward.D")[[2]]
typical <- lapply(1:3, function(cluster) {
  own <- which(clusters == cluster)
  found <- quietly(seqrep(rows[own, ], diss = chi2[own, own]))
  modal <- quietly(seqmodst(rows[own, ]))
  list(representatives = I(own[attr(found, "Index")]), modal = as.character(unlist(modal)))
})
table <- xtabs(weight ~ clusters + region)
test <- quietly(chisq.test(table))

jsonlite::write_json(path = "traminer.json", digits = I(10), auto_unbox = TRUE, list(
  transitions = flat(quietly(seqtransn(rows))),
  entropy = flat(quietly(seqient(rows))),
  turbulence = flat(quietly(seqST(rows))),
  complexity = flat(quietly(seqici(rows))),
  weights = weight,
  mean_time = flat(quietly(seqmeant(rows))),
  transition_rates = flat(quietly(seqtrate(rows))),
  shares = as.vector(states$Frequencies),
  entropies = as.vector(states$Entropy),
  costs = flat(costs),
  distances = list(
    `work1..work11 --measure om` = digest(om),
    `work1..work11 --measure om --costs costs.csv` = digest(om),
    `work1..work11 --measure om-spell` = digest(distances(rows, "OMspell", sm = "TRATE", indel = 1)),
    `work1..work11 --measure om-spell --substitution 1.2 --indel 0.8 --expansion-cost 0.1 --normalise yujianbo` =
      digest(distances(rows, "OMspell", sm = 1.2 * (costs > 0), indel = 0.8, expcost = 0.1, norm = "YujianBo")),
    `work1..work11 --measure chi2` = digest(chi2),
    `work1..work11 --measure chi2 --step 4` = digest(distances(rows, "CHI2", step = 4)),
    `work1..work6 --measure dhd` = digest(distances(start, "DHD")),
    `work1..work6 --states home1..home6 --measure om` = digest(summed("OM", sm = list("TRATE", "TRATE"), indel = c(1, 1))),
    `work1..work6 --states home1..home6 --measure om --substitution 2 --indel 1.5` =
      digest(summed("OM", sm = list("CONSTANT", "CONSTANT"), indel = c(1.5, 1.5))),
    `work1..work6 --states home1..home6 --measure dhd` = digest(distances(start, "DHD") + distances(channels[[2]], "DHD"))
  ),
  alone = lapply(panel[c("sex", "region", "school")], alone),
  together = list(f = together$PseudoF, r2 = together$PseudoR2),
  tree = list(leaves = tree$fitted[, 1], r2 = tree$info$adjustment$stat["Pseudo R2", 1]),
  cuts = list(ward.D = cuts("ward.D"), ward = cuts("ward.D2")),
  quality = lapply(cuts("ward.D"), function(cut) unname(wcClusterQuality(chi2, cut, weights = weight)$stats[c("PBC", "HG", "HC", "R2")])),
  clusters = clusters,
  typical = typical,
  cross_table = list(percentages = flat(100 * prop.table(table, 1)), chi_squared = unname(test$statistic), p = test$p.value)
))
