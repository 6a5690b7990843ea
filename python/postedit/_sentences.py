"""One sentence's score, with as little as possible between the caller and the metric."""

from functools import lru_cache
from typing import Any

from postedit import _native
from postedit._arguments import Arguments


def ter(hypothesis: str, reference: str, **options: Any) -> float:
    """TER in percent. The options are those of ``postedit score``."""
    return _scorer("ter", **options).sentence(hypothesis, reference) or 0.0


def bleu(hypothesis: str, reference: str, **options: Any) -> float:
    """BLEU from 0 to 100, without the orders that the sentence is too short for."""
    return _scorer("bleu", **options).sentence(hypothesis, reference) or 0.0


def chrf(hypothesis: str, reference: str, **options: Any) -> float:
    """chrF from 0 to 100."""
    return _scorer("chrf", **options).sentence(hypothesis, reference) or 0.0


@lru_cache(maxsize=64)
def _scorer(metric: str, /, **options: Any) -> _native.Scorer:
    return _native.Scorer(Arguments().call("score", "-", {"metric": metric, **options}))
