"""Finding sentences needs no model. Each document marks its own sentences with ⟦ and ⟧."""

import re

import pytest

from synsem.rewriting.syntax import find_words
from synsem.text.documents import sentence_spans

MARKDOWN = """---
title: The dog chased the cat.
---

# The dog chased the cat.

⟦Dr. Ames wrote the report.⟧ ⟦It was read by
the whole board on 3 Jan. in Leeds.⟧  ⟦**Nobody objected.**⟧ ⟦Run `make. All` now.⟧

- ⟦A porter locks the gate.⟧
  - [x] ⟦The cook fed the
    hens.⟧
12. ⟦Why did it rain?⟧

> ⟦The tide covered
> the sand.⟧ ⟦We left.⟧

```python
print("The dog chased the cat.")
```

    The dog chased the cat.

| The dog chased the cat. | b |
| --- | --- |
| The cat saw the dog. | d |

$$
The dog chased the cat.
$$

<div>The dog chased the cat.</div>

[home]: https://example.org "The dog chased the cat."
"""
DOCUMENTS = {
    "markdown": MARKDOWN,
    "windows line ends": MARKDOWN.replace("\n", "\r\n"),
    "a wrap before a name": "⟦The committee has given the first prize to\nMaria Lopez for her garden.⟧\n",
    "a letter": "⟦Dear Sam⟧\n⟦Rain flooded the cellar of the old house last night.⟧\n⟦Ann⟧",
    "chat lines": "⟦can i get my money back⟧\n⟦where is my card?⟧\n⟦the atm ate it⟧\n",
    "an indented first line": "\t⟦The dog chased the cat round\nthe garden.⟧\n",
    "a byte-order mark": "\ufeff⟦The dog chased the cat.⟧",
    "nothing": " \n\n",
}


def unmarked(marked):
    return re.sub("[⟦⟧]", "", marked), re.findall("⟦(.*?)⟧", marked, re.DOTALL)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_only_the_sentences_of_prose_are_found(name):
    text, sentences = unmarked(DOCUMENTS[name])
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_plain_text_has_no_indented_code():
    text, sentences = unmarked("    ⟦The dog chased the cat.⟧\n\n    ⟦It got away.⟧\n")
    assert sentence_spans(text) == []
    assert [text[start:end] for start, end in sentence_spans(text, markdown=False)] == sentences


@pytest.mark.parametrize(
    "word",
    [
        "-18",
        ".5",
        "4–9",
        "1,200.50",
        "C++",
        ".NET",
        "@bob_k",
        "a+b@example.org",
        "www.example.org/a?b=1&c=2",
        "`x = 1`",
    ],
)
def test_numbers_addresses_and_code_are_one_word_each(word):
    assert [found.text for found in find_words(f"We didn't use {word}, then.")] == [
        "We",
        "did",
        "n't",
        "use",
        word,
        ",",
        "then",
        ".",
    ]
