import math
import random
import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest

from synsem import InputError
from synsem.metrics.kneser_ney import KneserNey, discounts


def text(size, seed, words=60):
    """Zipf-like sentences in which a word leans on the one before."""
    rng = random.Random(seed)
    sentences = []
    for _ in range(size):
        row = [0]
        for _ in range(rng.randint(0, 9)):
            row.append((3 * row[-1] * rng.randint(0, 1) + int(rng.paretovariate(0.8))) % words)
        sentences.append([f"w{word}" for word in row[1:]])
    return sentences


def by_the_book(sentences, order):
    """Chen and Goodman's recursion, on dictionaries."""
    rows = [("<s>", *sentence, "</s>") for sentence in sentences]
    raw = Counter(r[i : i + n] for r in rows for n in range(1, order + 1) for i in range(len(r) - n + 1))
    del raw["<s>",]
    before = Counter(gram[1:] for gram in raw)
    count = {g: c if len(g) == order or g[0] == "<s>" else before[g] for g, c in raw.items()}
    taken = {
        n: discounts(np.array([c for g, c in count.items() if len(g) == n], int)) for n in range(1, order + 1)
    }

    def p(word, history):
        lower = p(word, history[1:]) if history else 1 / (1 + sum(len(g) == 1 for g in count))
        after = {g[-1]: c for g, c in count.items() if g[:-1] == history}
        d = {w: taken[len(history) + 1][min(c, 3)] for w, c in after.items()}
        total = sum(after.values())
        return (after.get(word, 0) - d.get(word, 0) + sum(d.values()) * lower) / total if after else lower

    def log10(sentence):
        row = ("<s>", *sentence, "</s>")
        return sum(math.log10(p(row[i], row[max(0, i - order + 1) : i])) for i in range(1, len(row)))

    return log10


@pytest.mark.parametrize(("size", "order"), [(1, 5), (4, 5), (300, 1), (300, 2), (300, 5)])
def test_it_equals_the_recursion_written_out(size, order):
    train, test = text(size, 0), [*text(12, 1), ["never", "seen"], []]
    expected = [*map(by_the_book(train, order), test)]
    assert KneserNey(train, order=order).log10_probs(test) == pytest.approx(expected)


def test_the_probabilities_of_all_sentences_sum_to_nearly_1():
    model, level, total = KneserNey([["a"], [], [], ["a"], []] * 20 + [["a", "a"]]), [[]], 0.0
    for _ in range(14):
        total += (10 ** model.log10_probs(level)).sum()
        level = [[*row, word] for row in level for word in ("a", "other")]
    assert 0.9999 < total <= 1


def test_discounts_follow_the_closed_form():
    counts = np.repeat([1, 2, 3, 4], [60, 20, 10, 5])  # Y = 0.6
    assert discounts(counts) == pytest.approx([0, 1 - 1.2 * 20 / 60, 2 - 1.8 * 10 / 20, 3 - 2.4 * 5 / 10])


def test_a_larger_vocabulary_divides_an_unseen_words_probability():
    model = KneserNey(text(50, 0), order=1)
    one, two = (model.log10_probs([["new"], []], vocabulary_size=size) for size in (1000, 10_000))
    assert (one[0] - one[1]) - (two[0] - two[1]) == pytest.approx(1)


def test_no_sentence_is_an_error():
    with pytest.raises(InputError, match="at least one sentence"):
        KneserNey([])


@pytest.mark.skipif(not shutil.which("lmplz"), reason="KenLM's lmplz and query are not on PATH")
def test_it_equals_kenlm(tmp_path):
    train, test, arpa = text(5000, 0, 500), text(300, 1, 900), tmp_path / "model.arpa"

    def run(command, sentences):
        lines = "".join(" ".join(sentence) + "\n" for sentence in sentences)
        return subprocess.run(command, input=lines, text=True, capture_output=True, check=True).stdout

    arpa.write_text(run(["lmplz", "-o", "5", "-S", "200M", "-T", str(tmp_path)], train))
    theirs = [*map(float, re.findall(r"Total: (\S+)", run(["query", str(arpa)], test)))]
    assert KneserNey(train).log10_probs(test) == pytest.approx(theirs, abs=1e-3)
