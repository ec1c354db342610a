"""Refuse arguments that cannot work, before any photo is read."""

from numbers import Integral

from exempla._base.errors import UsageError
from exempla.tasks.summarizing.methods import METHODS

ORDERS = ("size", "time")


def check_summary(k: int, method: str, order: str, about: str | None, text_weight: float) -> None:
    check_count(k, "k")
    check_words(about)
    if not 0 <= text_weight <= 1:
        raise UsageError(f"The weight of the texts must be from 0 to 1, not {text_weight}.")
    check_order(order)
    if method not in METHODS:
        raise UsageError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")


def check_scenes(strictness: float, order: str = "size", about: str | None = None) -> None:
    check_words(about)
    check_order(order)
    if not 0 <= strictness <= 1:
        raise UsageError(f"The strictness must be from 0 to 1, not {strictness}.")


def check_words(words: str | None) -> None:
    if words is not None and not (isinstance(words, str) and words.strip()):
        raise UsageError(f"Give some words to look for, not {words!r}.")


def check_find(words: str, top: int) -> None:
    check_words(words or "")
    check_count(top, "top")


def check_count(count: int, name: str) -> None:
    if not isinstance(count, Integral) or count < 1:
        raise UsageError(f"{name} must be a whole number from 1, not {count!r}.")


def check_order(order: str) -> None:
    if order not in ORDERS:
        raise UsageError(f"The order must be size or time, not {order!r}.")
