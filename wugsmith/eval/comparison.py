"""Evaluating one model, and comparing several of one task."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wugsmith import limits
from wugsmith.errors import InputError, quote
from wugsmith.eval.likelihood_ratio import check_same_data
from wugsmith.eval.metrics import is_loss
from wugsmith.eval.resampling import deal_folds
from wugsmith.eval.scores import Scores, joined
from wugsmith.eval.tasks import ratings
from wugsmith.eval.tasks.base import Items, Task, counts_of
from wugsmith.progress import progress

if TYPE_CHECKING:
    from wugsmith.model import Model


def evaluate(
    model: "Model", gold: Items, k: int = 10, train: Items = None, *, by: str | None = None
) -> Scores:
    """Have a model answer a table, and score it by the metrics of its task.

    Args:
        model: Any fitted model.
        gold: Inputs with their right outputs, laid out like the model's training data. If it has
            a column `rating`, the model's `goodness` is correlated with that instead.
        k: The length of the lists to score. With 0, grammars are scored by likelihood alone.
        train: The training rows. They add columns such as `seen_lemma` to the scores.
        by: The column whose groups are resampled. By default the task's: lemmas, or speakers.

    Returns:
        The scores of each item, with their summaries.

    Raises:
        InputError: There are no gold rows, a row is invalid, or the model is not fitted.
    """
    if not hasattr(model, "predict") or not hasattr(model, "task"):
        raise InputError(f"expected a fitted model, not {type(model).__name__}")
    task = model.task
    if k != task.compared_k:
        limits.check_candidates(k)
    table = task.gold(gold)
    if ratings.RATING in table:
        scores = ratings.evaluate(model, table, by)
    else:
        scores = task.evaluate(model, table, k, by)
    return scores if train is None else task.with_training(scores, train)


def compare(
    fits: Mapping[str, Any],
    held_out: Items = None,
    *,
    by: str | None = None,
    metric: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Compare fitted models of one task on held-out data or, for grammars, by BIC.

    Args:
        fits: The models, by name.
        held_out: A table as for `evaluate`. Grammars can do without one.
        by: The column whose groups are resampled, as for `evaluate`.
        metric: What to rank by. By default the task's main metric: `nll_joint` for grammars,
            `accuracy` for inflection.
        seed: The same seed gives the same intervals.

    Returns:
        A row for each model, best first: its name, any information criteria, and each held-out
        metric. `difference` is its `metric` less the best model's, and `low` and `high` are the
        95% interval of that.

    Raises:
        InputError: The models are not of one task, were fitted on different amounts of data, or
            need held-out data and have none.
    """
    task = task_of(fits, "predict", "fits")
    table = pd.DataFrame({task.rival: list(fits)})
    if all(hasattr(fit, "llf") for fit in fits.values()):
        table = table.join(_criteria(fits))
    if held_out is None:
        if "bic" not in table:
            raise InputError("these models have no BIC, so give held-out data to compare them on")
        return table.sort_values("bic", kind="stable", ignore_index=True)
    gold = task.gold(held_out)
    scores = [evaluate(fit, gold, task.compared_k, by=by) for fit in fits.values()]
    return _ranked(table, scores, metric, seed)


def cross_validate(
    grammars: Mapping[str, Any],
    observations: Items,
    *,
    by: str | None = None,
    folds: int = 5,
    metric: str | None = None,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """Compare models of one task, with every speaker, lemma or other group held out once.

    Args:
        grammars: Grammars or other models, by name. Copies of them are fitted.
        observations: A table as for their `fit`.
        by: The column whose groups are held out. By default the task's: lemmas, or speakers.
        folds: The number of times that each model is fitted.
        metric: As for `compare`.
        seed: The same seed gives the same folds and intervals.
        **options: Passed to each `fit`.

    Returns:
        As `compare`, without the information criteria.

    Raises:
        InputError: The models are not of one task, or there are under two folds or groups.
    """
    task = task_of(grammars, "fit", "grammars")
    table = task.gold(observations)
    fold_of = folds_of(task, table, by, folds, seed)
    scores = []
    for model in progress(grammars.values(), task.rival):
        parts = []
        for fold in np.unique(fold_of[counts_of(table) > 0]):
            fitted = task.refit(model, table[fold_of != fold], **options)
            parts.append(evaluate(fitted, table[fold_of == fold], task.compared_k, by=by))
        scores.append(joined(parts))
    return _ranked(pd.DataFrame({task.rival: list(grammars)}), scores, metric, seed)


def folds_of(task: Task, table: pd.DataFrame, by: str | None, folds: int, seed: int) -> np.ndarray:
    """The fold of each row."""
    groups = task.groups(table, by)
    if min(folds, len(set(groups))) < 2:
        column = task.group_column(table, by)
        what = f"values of {quote(column)}" if column else "rows"
        raise InputError(f"cross-validation needs at least 2 folds and 2 {what}")
    return deal_folds(groups, folds, seed)


def task_of(models: object, ability: str, what: str) -> Task:
    """The one task of some named models, each of which must have the method `ability`."""
    given = list(models.values()) if isinstance(models, Mapping) else []
    if not given or not all(hasattr(model, ability) and hasattr(model, "task") for model in given):
        raise InputError(f"there are no {what} to compare; give a dictionary of {what} by name")
    if len(names := {model.task.name for model in given}) > 1:
        raise InputError(f"these models are for different tasks: {', '.join(sorted(names))}")
    return given[0].task


def _criteria(fits: Mapping[str, Any]) -> pd.DataFrame:
    check_same_data(fits)
    table = pd.DataFrame(
        {"parameters": fit.df_model, "log_likelihood": fit.llf, "aic": fit.aic, "bic": fit.bic}
        for fit in fits.values()
    )
    return table.assign(delta_bic=table["bic"] - table["bic"].min())


def _ranked(
    table: pd.DataFrame, scores: list[Scores], metric: str | None, seed: int
) -> pd.DataFrame:
    """`table`, with each model's metrics and its distance from the best."""
    shared = [name for name in scores[0].metrics if all(name in own.metrics for own in scores)]
    headlines = (name for own in scores for name in own.headlines if name in shared)
    metric = metric or next(headlines, shared[0])
    measured = [own.measured(metric) for own in scores]
    for name in shared:
        table[name] = [own.metrics[name].value(own.items) for own in scores]
    order = table.sort_values(metric, ascending=is_loss(metric), kind="stable").index
    leads = [own.minus(measured[order[0]], seed=seed) for own in measured]
    table["difference"] = [lead.estimate for lead in leads]
    has_interval = measured[0].size > 1
    table["low"] = [lead.low if has_interval else np.nan for lead in leads]
    table["high"] = [lead.high if has_interval else np.nan for lead in leads]
    table = table.loc[order].reset_index(drop=True)
    table.attrs["metric"] = metric
    return table
