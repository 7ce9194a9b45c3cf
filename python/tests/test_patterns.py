"""A compiled pattern means here what it means to `re`: seeded random patterns, on seeded random text."""

import os
import random
import re

import pytest
from didrun import Result, evidence

LETTERS = "aabbAB019 _-.\n\t{]#&<kéÉ٣²😀\x1c\u00a0\u0301"
ATOMS = (
    r"""a a b b A k 1 é 😀 - . . \d \D \w \W \s \S \n \. \x41 \u0062 \101 \0 \< \# [ab] [^a] [a-k] [^\W] []a]
    [\d\s] [[a] [a&&b] [a-] [\b] [[:alpha:]] [#] { ] (?#note)a""".split()
    + [" ", "[ ]", "#note\n"]
)
ASSERTIONS = ["^", "$", r"\A", r"\Z", r"\b", r"\B"]
REPEATS = ["*", "+", "?", "{2}", "{1,2}", "{,2}", "*?", "+?"]


def source(rng, depth=1):
    def term():
        kind = rng.randrange(12 if depth else 8)
        if kind == 7:
            return rng.choice(ASSERTIONS)
        if kind == 8:
            return f"({rng.choice(['?=', '?!', '?<=', '?<!'])}{source(rng, 0)})"
        if kind == 9:
            return f"(?P<n>{source(rng, 0)})" + rng.choice([r"\1", "(?P=n)", "?(?(n)a|b)"])
        opener = rng.choice(["", "?:", "?i:", "?-i:", "?s:", "?m:"])
        atom = f"({opener}{source(rng, 0)})" if kind > 9 else rng.choice(ATOMS)
        return atom + rng.choice(REPEATS + [""] * 16)

    return "|".join("".join(term() for _ in range(rng.randint(1, 3))) for _ in range(rng.choice([1, 1, 2])))


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_random_patterns_agree_with_re():
    rng, compared, disagreements = random.Random(2027), 0, []
    while compared < int(os.environ.get("DIDRUN_PROPERTY_CASES", 1000)):
        flags = sum(flag for flag in (re.I, re.M, re.S, re.X, re.A) if rng.randrange(4) == 0)
        try:
            pattern = re.compile(source(rng), flags)
        except re.error:
            continue
        # Before Python 3.14, \B alone of all assertions fails on empty text.
        if pattern.search("") or re.search(pattern.pattern.replace(r"\B", "(?:)"), "", flags):
            continue
        compared += 1
        predicate = evidence.matches(pattern)
        for _ in range(12):
            text = "".join(rng.choices(LETTERS, k=rng.randint(1, 8)))
            if predicate.check(Result([], text, "", 0, 0), None).satisfied != bool(pattern.search(text)):
                disagreements.append((pattern, text))
    assert disagreements[:20] == []
