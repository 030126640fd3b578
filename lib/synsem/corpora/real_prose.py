"""Real sentences to test the rewriter on, by id, so that a list of cases need hold no corpus text."""

import io
import re
import tarfile
from collections.abc import Iterator

from nltk import Tree

from synsem.corpora.files import read_bytes, read_lines
from synsem.errors import InputError
from synsem.text.tokens import detokenise
from synsem.trees.brackets import read_trees

MIN_WORDS, MAX_WORDS = 4, 40
_SKIPPED_GENRES = ("GUM_conversation_", "GUM_reddit_")
_GLUE = "\0"  # marks the side of a token that takes no space
_CURLY_CLITIC = re.compile(r"n’t|’(?:s|re|ve|ll|d|m)", re.IGNORECASE)


def real_prose(split: str) -> dict[str, str]:
    """The "dev" or "test" sentences of EWT, GUM and PAWS-Wiki as ordinary text, by id.

    Only sentences of 4 to 40 words. A repeated one keeps its first id, and one in both splits is dev's.
    """
    if split not in ("dev", "test"):
        raise InputError(f"real prose has the splits 'dev' and 'test', not {split!r}")
    seen = set(real_prose("dev").values()) if split == "test" else set()
    sentences: dict[str, str] = {}
    for name, text in (*_ewt(split), *_gum(split), *_paws(split)):
        if _is_usual(text) and text not in seen:
            seen.add(text)
            sentences[name] = text
    return sentences


def spare_prose() -> list[str]:
    """GUM's training sentences of the same lengths, which are in neither split."""
    used = {*real_prose("dev").values(), *real_prose("test").values()}
    return [*dict.fromkeys(text for _, text in _gum("train") if _is_usual(text) and text not in used)]


def _is_usual(text: str) -> bool:
    return MIN_WORDS <= sum(any(map(str.isalnum, word)) for word in text.split()) <= MAX_WORDS


def _ewt(split: str) -> Iterator[tuple[str, str]]:
    name = ""
    for line in read_lines(f"ud_ewt/{split}.conllu"):
        key, _, value = line.partition(" = ")
        if key == "# sent_id":
            name = value
        elif key == "# text":
            yield f"ewt:{name}", value


def _gum(split: str) -> Iterator[tuple[str, str]]:
    sections = read_bytes("gum/splits.md").decode().split("\n## ")
    listing = next(part for part in sections if part.split()[0] == split)
    with tarfile.open(fileobj=io.BytesIO(read_bytes("gum/gum_v11.1_const.tar"))) as archive:
        for document in re.findall(r"GUM_\w+", listing):
            if document.startswith(_SKIPPED_GENRES):
                continue
            if file := archive.extractfile(f"const/{document}.ptb"):
                for number, tree in enumerate(read_trees(file.read().decode(), origin=document), 1):
                    yield f"gum:{document}:{number}", _gum_text(tree)


def _gum_text(tree: Tree) -> str:
    """GUM's leaves keep the source's own quotes, so the tags must tell which way they face."""
    tokens: list[str] = []
    for word, tag in tree.pos():
        if tag == "``" or word in ("[", "“", "‘"):
            tokens.append(word + _GLUE)
        elif tag in ("''", "POS") or word in ("]", "”", "’") or _CURLY_CLITIC.fullmatch(word):
            tokens.append(_GLUE + word)
        elif tag == "HYPH" or word == "/" or (tag == "SYM" and word in ("-", "–")):
            tokens.append(_GLUE + word + _GLUE)
        else:
            tokens.append(word)
    return _joined(tokens)


def _paws(split: str) -> Iterator[tuple[str, str]]:
    for line in read_lines(f"paws_wiki/{split}.tsv")[1:]:
        number, sentence, *_ = line.split("\t")
        words = re.sub(r" ’ s\b", "’s", sentence).split()
        tokens = [{"(": "-LRB-", ")": "-RRB-"}.get(word, word) for word in words]
        yield f"paws:{split}:{number}", _joined(tokens)


def _joined(tokens: list[str]) -> str:
    """Text from tokens. Double quotes that pair up open and close in turn, however they were marked."""
    quotes = [i for i, token in enumerate(tokens) if token.strip(_GLUE) in ('"', "``", "''")]
    if quotes and len(quotes) % 2 == 0 and tokens[quotes[0]] in ("``", '"' + _GLUE):
        turned = {i: "''" if turn % 2 else "``" for turn, i in enumerate(quotes)}
        tokens = [turned.get(i, token) for i, token in enumerate(tokens)]
    return re.sub(f" ?{_GLUE} ?", "", detokenise(tokens))
