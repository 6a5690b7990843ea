# Refits postedit's models in R, and compares the results with postedit's own.
#
#   Rscript refit.R            in this folder; needs lme4 and lmerTest, and for ranks, ordinal
{%- if !recipe.steps.is_empty() %}
#   Rscript refit.R --steps    also repeats each step of the model building
{%- endif %}
#
# The exit status is 1 if R cannot fit a model, or if one differs other than by R's lower optimum.

suppressMessages(library(lmerTest))

read <- function(file, ...) read.csv(file, na.strings = "", encoding = "UTF-8", ...)
labels <- read("levels.csv", colClasses = "character")
columns <- unique(labels$column)
d <- read("data.csv", colClasses = setNames(rep("character", length(columns)), columns))
for (name in columns) d[[name]] <- factor(d[[name]], labels$level[labels$column == name])
reported <- read("estimates.csv")

language <- function(number) d[as.integer(d$lang) == number, ]
trim <- function(fit) d[names(resid(fit))[abs(scale(resid(fit))) < 2.5], ]

is_mixed <- function(formula) length(findbars(formula)) > 0
# With several slopes, lme4 often stops at a bound of its parameters that is not the optimum.
# The bounds only fix signs that the likelihood does not depend on, so this search goes without.
unbounded <- function(par, fn, lower, upper, control, ...) {
  found <- minqa::bobyqa(par, fn, control = list(rhobeg = 0.2, rhoend = 2e-7, maxfun = 1e5))
  list(par = found$par, fval = found$fval, conv = found$ierr, feval = found$feval)
}
linear <- function(formula, rows, REML) {
  if (!is_mixed(formula)) return(lm(formula, rows))
  control <- lmerControl(optimizer = unbounded, restart_edge = FALSE, boundary.tol = 0,
    calc.derivs = FALSE, check.conv.singular = "ignore")
  do.call(lmer, list(formula, rows, REML = REML, control = control))
}
counts <- function(formula, rows, theta) {
  if (!is_mixed(formula)) return(MASS::glm.nb(formula, rows))
  control <- glmerControl(optimizer = "bobyqa", optCtrl = list(maxfun = 1e5))
  tryCatch(do.call(glmer.nb, list(formula, rows, control = control)), error = function(error) {
    message("glmer.nb failed, so theta is held at postedit's: ", conditionMessage(error))
    family <- if (is.finite(theta)) MASS::negative.binomial(theta) else poisson()
    do.call(glmer, list(formula, rows, family = family, control = control))
  })
}
ranks <- function(formula, rows) {
  rows$rank <- ordered(rows$rank)
  do.call(if (is_mixed(formula)) ordinal::clmm else ordinal::clm, list(formula, data = rows))
}

fits <- list()
results <- NULL
record <- function(model, rows, loglik_gap, estimate_gap_in_se, se_gap, verdict) {
  results <<- rbind(results, data.frame(model, rows, loglik_gap, estimate_gap_in_se, se_gap, verdict))
}
check <- function(id, fit, REML) {
  fit <- tryCatch(fit, error = function(error) message(id, ": ", conditionMessage(error)))
  if (is.null(fit)) return(record(id, NA, NA, NA, NA, "R failed"))
  fits[[id]] <<- fit
  ours <- reported[reported$model == id, ]
  # An ordinal model lists its thresholds first.
  table <- coef(summary(fit))
  table <- if (inherits(fit, c("clm", "clmm"))) tail(table, length(fit$beta)) else table
  cat("\n==", id, "\n")
  print(table, digits = 5)
  is_alike <- nrow(table) == nrow(ours) && nobs(fit) == ours$n_obs[1]
  estimate <- if (is_alike) max(abs(table[, 1] - ours$estimate) / ours$se) else Inf
  se <- if (is_alike) max(abs(table[, 2] / ours$se - 1)) else Inf
  loglik <- ours$loglik[1] - as.numeric(logLik(fit, REML = REML))
  verdict <- if (estimate < 0.02 && se < 0.02 && abs(loglik) < 0.01) "same" else
    if (is_alike && loglik > 0) "R stopped lower" else "DIFFERENT"
  record(id, nobs(fit), loglik, estimate, se, verdict)
}
test <- function(id, null, reported) try({
  chisq <- 2 * (logLik(fits[[id]]) - logLik(null))
  cat("Chi-square of the condition:", chisq, "in R and", reported, "in postedit\n")
})
{% for model in recipe.models %}
check("{{ model.id }}", {{ self.call(model.formula, model.likelihood, self.arguments(model).as_str()) }}, REML = {% if model.likelihood == Likelihood::Reml %}TRUE{% else %}FALSE{% endif %})
{%- if let Some(test) = model.condition_test %}
test("{{ model.id }}", {{ self.call(test.null_formula, model.likelihood, self.arguments(model).as_str()) }}, {{ "{:.4}"|format(test.chisq) }})
{%- endif %}
{% endfor %}
{%- if !recipe.steps.is_empty() %}
if ("--steps" %in% commandArgs(trailingOnly = TRUE)) {
  cat("\nThe AIC of each step, in R and in postedit\n")
{%- for step in recipe.steps %}
{%- if let Some(aic) = step.aic %}
  cat("{{ step.term }}", AIC({{ self.call(step.formula, step.likelihood, "d") }}), {{ "{:.2}"|format(aic) }}, "\n")
{%- endif %}
{%- endfor %}
}
{% endif %}
cat("\nThe largest gaps between postedit and R. A positive loglik_gap favours postedit.\n")
options(width = 120)
print(results, digits = 2, row.names = FALSE)
quit(status = as.integer(any(results$verdict %in% c("DIFFERENT", "R failed"))))
