"""Learning curves and ablations: some hundreds of trainings, so without spaCy and on every core."""

import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from typing import Any, cast

import numpy as np

from ..adapting.methods import METHODS, Methods
from ..components.pipeline import PIPE_NAME
from ..components.trainable import TaggerPipe
from ..errors import LvefError
from ..labelled.metrics import count, predict, score
from ..model.bundle import Model
from ..model.features import PosTags
from ..model.trainer import TrainerSettings
from .corpora import Corpus
from .evaluation import load_trained
from .significance import errors

CONFIGURED, WITHOUT_RULES = "As configured", "Without rules"
_SIZES = (10, 25, 50, 100)  # labelled target notes
_MOST_WORKERS = 8


@dataclass(frozen=True)
class _Trial:
    section: str
    name: str
    settings: TrainerSettings
    sizes: tuple[int, ...]
    methods: tuple[str, ...] = tuple(METHODS)


@dataclass(frozen=True)
class _Bench:
    """What all trials share. `tags` has each text's POS tags, if the study uses them."""

    corpus: Corpus
    base: Model
    alpha: float
    domain_weights: dict[str, float]
    tags: dict[str, Any]

    def pos(self, texts: list[str]) -> PosTags:
        return [self.tags[text] for text in texts]

    def run(self, trial: _Trial, seed: int) -> dict[tuple[int, str], tuple[float, int]]:
        """F1 and errors by size and method. The seed draws the target notes and orders the training."""
        source, target, test = (self.corpus.parts[p] for p in ("echo_train", "notes_train", "notes_test"))
        pos = self.pos if self.tags else None
        test_tags = pos([note.text for note in test]) if pos else None
        source = [] if trial.methods == ("tgt_only",) else source
        settings = replace(trial.settings, seed=seed)
        methods = Methods(source, target, settings, self.base, pos, self.domain_weights)
        order = np.random.default_rng(seed).permutation(len(target)).tolist()
        results = {}
        for size in trial.sizes:
            subset = methods.on(order[:size])
            for method in trial.methods:
                counts = count(test, predict(subset.model(method, self.alpha), test, test_tags))
                results[size, method] = score(counts).f1, int(errors(counts).sum())
        return results


def run_experiments(corpus: Corpus, models: Path, seeds: int) -> dict[str, Any]:
    """With the settings of the trained pipelines. Each section is a list of rows, averaged over seeds."""
    if seeds < 1:
        raise LvefError(f"The number of seeds is 1 or more, not {seeds}.")
    bench, settings = _set_up(corpus, models)
    runs = list(product(_trials(corpus, settings), range(seeds)))
    with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS)) as pool:
        results = list(pool.map(bench.run, *zip(*runs, strict=True)))
    by_row = defaultdict(list)
    for (trial, _), result in zip(runs, results, strict=True):
        for (size, method), outcome in result.items():
            by_row[trial.section, trial.name, size, method].append(outcome)
    sections = defaultdict(list)
    for (section, name, size, method), outcomes in by_row.items():
        f1s, error_counts = zip(*outcomes, strict=True)
        sections[section].append(
            {
                "trial": name,
                "notes": size,
                "method": method,
                "f1": mean(f1s),
                "f1_sd": stdev(f1s) if seeds > 1 else 0.0,
                "errors": mean(error_counts),
            }
        )
    # The curves end in two rows of the ablation.
    total = len(corpus.parts["notes_train"])
    sections["ablation"][:0] = [
        r for r in sections["curve"] if (r["method"], r["notes"]) == ("tgt_only", total)
    ]
    return {"seeds": seeds, "settings": asdict(settings) | {"alpha": bench.alpha}, **sections}


def _set_up(corpus: Corpus, models: Path) -> tuple[_Bench, TrainerSettings]:
    nlp = load_trained(models, "tgt_only")
    pipe = cast(TaggerPipe, nlp.get_pipe(PIPE_NAME))
    tags = {}
    if "pos" in pipe.settings.groups:
        texts = [n.text for part in ("echo_train", "notes_train", "notes_test") for n in corpus.parts[part]]
        docs = list(nlp.pipe(texts, batch_size=64, disable=[PIPE_NAME]))
        tags = dict(zip(texts, pipe.pos_tags(docs) or (), strict=True))
    linint, union = (
        load_trained(models, name).config["components"][PIPE_NAME] for name in ("linint", "union")
    )
    base = Model(pipe.model.reader)
    return _Bench(corpus, base, linint["alpha"], dict(union["domain_weights"]), tags), pipe.settings


def _trials(corpus: Corpus, settings: TrainerSettings) -> list[_Trial]:
    def without(group: str) -> TrainerSettings:
        return replace(settings, groups=tuple(other for other in settings.groups if other != group))

    total = len(corpus.parts["notes_train"])
    sizes = (*(size for size in _SIZES if size < total), total)
    return [
        _Trial("curve", CONFIGURED, settings, sizes),
        _Trial("curve", WITHOUT_RULES, without("rules"), sizes),
        *(
            _Trial("ablation", f"Without {group}", without(group), (total,), ("tgt_only",))
            for group in settings.groups
            if group != "rules"
        ),
    ]
