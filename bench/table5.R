# Prints the least CPU time, of three runs, that lmerTest takes for DivEMT's Table 5 model.
# Starting R and reading the data are not counted.
suppressMessages(library(lmerTest))
data <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
model <- log_time ~ src_len_z + lang_id * task_type + (1 | subject_id) +
  (1 | document_id / item_id) + (0 + task_type | document_id / item_id)
seconds <- replicate(3, {
  time <- system.time(suppressWarnings(suppressMessages(summary(lmer(model, data)))))
  time[["user.self"]] + time[["sys.self"]]
})
cat(sprintf("%.2f", min(seconds)))
