"""Loom's public calls."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from numbers import Real
from typing import Any

import numpy as np
import torch

from synsem.errors import InputError
from synsem.limits import MAX_LOOM_SAMPLES, MAX_PARAPHRASES, MAX_PARSED_TOKENS, MAX_TOKENS
from synsem.models.base import Latents, Search, Vectors, check_count, inference, tokens_of
from synsem.models.loom import weaving
from synsem.models.loom.faults import tight_phrases
from synsem.models.loom.network import LoomConfig, LoomNetwork
from synsem.models.loom.paraphrasing import Paraphrased, joined, ranked, shapes_for
from synsem.models.loom.spaces import WIDTH
from synsem.models.loom.weaving import Job, Recipe, looks_passive
from synsem.models.loom.words import Word, readable, relabelled, source_words, spell
from synsem.parsing.parse import parse, parsing_once
from synsem.text.layout import cut_into_sentences, layout_of
from synsem.text.tokens import Tokens, as_list, check_length, text_of, tokenise, tokenise_within
from synsem.text.vocabulary import BOS, EOS
from synsem.trees.brackets import CLAUSES, ROOT
from synsem.trees.nltk_tree import Tree
from synsem.trees.templates import read_template, tree_of

TEMPERATURE = 0.7  # of the prior


def imagine(network: LoomNetwork, n: int, generator: torch.Generator) -> list[list[str]]:
    """Loom's prior: the tokens of `n` sentences that the writer's language model makes up, none empty."""
    writer, state = network.writer, None
    sentences: list[list[Word]] = [[] for _ in range(n)]
    lemmas = torch.full((n, 1), BOS, device=network.device)
    labels, going = torch.full_like(lemmas, -1), torch.ones(n, dtype=torch.bool)
    for place in range(network.config.max_length if n else 0):
        heard, state = writer.listen(lemmas, labels + 1, state)
        logits = writer.free_logits(heard)[:, 0] / TEMPERATURE
        logits[:, : EOS + (not place)] = -torch.inf
        lemmas = torch.multinomial(logits.softmax(-1).cpu(), 1, generator=generator).to(network.device)
        labels = writer.label_logits(heard, lemmas).argmax(-1)
        going &= lemmas[:, 0].cpu() != EOS
        for i in going.nonzero()[:, 0].tolist():
            sentences[i].append(
                relabelled(network.lexicon.known(int(lemmas[i])), int(labels[i]), network.lexicon)
            )
        if not going.any():
            break
    return [spell(words) for words in sentences]


STRENGTH = 0.7
SAME = 0.01  # content vectors that differ by less, in every dimension, have the same words
SENTENCES_AT_ONCE = 512
MOST_PARAPHRASES = MAX_PARAPHRASES


class Loom(LoomNetwork):
    """Says a sentence in another shape with the same words, by writing several drafts and choosing one."""

    name = "loom"
    title = "Loom"
    config_class = LoomConfig
    learns_from = "rewrites"
    hottest = 100  # its choices are random by then, and far more noise drowns the rule that ends a sentence

    def decode(
        self,
        z: Latents,
        *,
        beam: int = 1,
        temperature: float = 0.0,
        seed: int = 0,
        strength: float = STRENGTH,
        keep_words: bool = True,
        quick: bool = False,
    ) -> list[str]:
        """A sentence per row. The content vector says which lemmas; `z.words`, if they add up to it, lend
        their order, their spelling and whatever the vocabulary lacks. Several sentences in a row are written
        one by one, and a text that is asked for in its own shape comes back as it is.

        `strength` runs from 0, which changes little, to 1, which follows the whole tree at any cost.
        Without `keep_words`, the writer may use other words. Loom always searches: `beam` widens that, and
        `quick` narrows it to four drafts.
        """
        recipe = weaving.KEEPING if keep_words else weaving.REWORDING
        recipe = weaving.narrowed(recipe) if quick else recipe
        return self.decode_along(z, [strength], recipe, self._search(beam, temperature, seed))[0]

    @inference()
    def decode_along(
        self,
        z: Latents,
        strengths: Sequence[float],
        recipe: Recipe = weaving.KEEPING,
        search: Search | None = None,
    ) -> list[list[str]]:
        """What `decode` gives at each strength, for the price of one: the drafts are the same."""
        for strength in strengths:
            if not isinstance(strength, Real) or isinstance(strength, bool) or not 0 <= strength <= 1:
                raise InputError(f"strength must be a number from 0 to 1, not {strength!r}")
        search, z = search or self._search(1, 0.0, 0), self._checked(z)
        recipe = recipe._replace(width=max(recipe.width, search.beam))
        written: list[list[str]] = []
        for start in range(0, len(z.syntax), SENTENCES_AT_ONCE):
            rows = slice(start, start + SENTENCES_AT_ONCE)
            part = Latents(z.syntax[rows], z.content[rows], z.words and z.words[rows])
            written += self._texts(part, strengths, recipe, search)
        return [[row[i] for row in written] for i in range(len(strengths))]

    @parsing_once()
    def transfer(
        self,
        *,
        content: Iterable[str],
        syntax: Iterable[str] | None = None,
        template: str | Tree | Iterable[str | Tree] | None = None,
        **decoding: Any,
    ) -> list[str]:
        """Say each `content` sentence in the shape of the `syntax` sentence, or the `template`, beside it.

        A single template, such as "(S (PP) (,) (NP) (VP) (.))", serves for all. `decoding` takes the
        options of `decode`, such as `strength`.
        """
        if syntax is not None and template is None:
            return super().transfer(content=content, syntax=syntax, **decoding)
        if syntax is not None or template is None:
            raise InputError("transfer needs syntax, a list of exemplars, or else a template; not both")
        self._check_options(decoding)
        content = as_list(content, "content")
        templates = (
            [template] * len(content) if isinstance(template, str | Tree) else as_list(template, "template")
        )
        if len(templates) != len(content):
            raise InputError(
                f"transfer works pair by pair: got {len(content)} content and {len(templates)} templates"
            )
        return self.decode(self.encode(content)._replace(syntax=self.encode_templates(templates)), **decoding)

    @inference()
    def paraphrase(self, sentence: str, n: int = 5) -> list[Paraphrased]:
        """`n` different rewrites, best first, each with a score from 0 to 1. No exemplar is needed.

        A text of several sentences is rewritten sentence by sentence. There are fewer if it is too short to
        be said in that many ways, or if too few drafts keep its literals.
        """
        check_count("n", n, 0, MOST_PARAPHRASES)
        tokenise_within(sentence, 0, MAX_PARSED_TOKENS)
        sentences, rewrites = cut_into_sentences(sentence), []
        for own in self.jobs(self.encode(sentences)):
            shapes = [*map(read_template, shapes_for(own.source, own.wanted))]
            wishes = zip(self.codes_of(shapes), shapes, strict=True)
            rewrites.append(
                ranked(self, [own._replace(codes=c, wanted=shape) for c, shape in wishes], int(n))
            )
        return joined(sentences, rewrites)

    @inference()
    def encode_templates(self, templates: Iterable[str | Tree]) -> Vectors:
        """The syntax vectors of bracketed templates."""
        return self._syntax_vectors([*map(read_template, as_list(templates, "templates"))])

    @inference()
    def encode_content(self, sentences: Iterable[str]) -> Vectors:
        """The content vectors alone, which need no parse and so are quick."""
        return self._content_vectors([tokens_of(text, i) for i, text in enumerate(as_list(sentences))])

    def encode_space(self, sentences: Iterable[str], space: str) -> Vectors:
        """Content needs no parse."""
        if space == "content":
            return self.encode_content(sentences)
        return super().encode_space(sentences, space)

    def unknown_words(self, sentence: str) -> list[str]:
        """The words that the content space has no learnt vector for. Loom still copies them."""
        return [
            *dict.fromkeys(t for t in tokenise(sentence) if self.lexicon.lemma(t) not in self.lexicon.ids)
        ]

    def jobs(self, z: Latents) -> list[Job]:
        """What each row asks of the writer."""
        content = torch.from_numpy(z.content).to(self.device)
        codes = torch.from_numpy(z.syntax).to(self.device).unflatten(1, (-1, WIDTH))
        layouts = {i: layout for i, text in self._sources(z).items() if (layout := layout_of(text)).pieces}
        shown = [[piece.token for piece in layout.pieces] for layout in layouts.values()]
        trees = dict(zip(layouts, parse(shown), strict=True))
        bags = [i for i in range(len(content)) if i not in trees]
        amounts = iter(self.content.unpack(content[bags]) if bags else ())
        return [
            Job(
                source_words(self.lexicon, layouts[i], trees[i]),
                content[i],
                codes[i],
                wanted,
                tight_phrases(trees[i]),
                looks_passive(trees[i]),
                layouts[i],
            )
            if i in trees
            else Job(weaving.bag_of(self, next(amounts)), content[i], codes[i], wanted)
            for i, wanted in enumerate(map(tree_of, self.syntax.read(codes)))
        ]

    @inference()
    def encode(self, sentences: Iterable[str]) -> Latents:
        """Each text's two vectors, and its tokens, which remember how it is spelled."""
        texts = as_list(sentences)
        return self._encode([Tokens(tokens_of(text, i), text) for i, text in enumerate(texts)])

    def _texts(
        self, z: Latents, strengths: Sequence[float], recipe: Recipe, search: Search
    ) -> list[list[str]]:
        """Each row's text at each strength."""
        sources, texts = self._sources(z), [[""] * len(strengths) for _ in z.content]
        own: set[int] = set()
        if recipe.offers_source and not search.temperature and sources:
            gaps = np.abs(self._shapes([z.words[i] for i in sources]) - z.syntax[[*sources]]).max(1)  # type: ignore[index]
            own = {i for i, gap in zip(sources, gaps, strict=True) if gap < SAME}
        owners, jobs = [], []
        rows = [i for i in range(len(texts)) if i not in own]
        rest = Latents(z.syntax[rows], z.content[rows], z.words and [z.words[i] for i in rows])
        for i, job in zip(rows, self.jobs(rest) if rows else (), strict=True):
            jobs += (parts := self._by_sentence(job))
            owners += [i] * len(parts)
        for i, row in zip(owners, weaving.weave(self, jobs, recipe, strengths, search), strict=True):
            texts[i] = [text + readable(tokens) for text, tokens in zip(texts[i], row, strict=True)]
        return [[sources[i]] * len(strengths) if i in own else row for i, row in enumerate(texts)]

    def _by_sentence(self, job: Job) -> list[Job]:
        """A job for each of the source's sentences. They take the exemplar's sentences' shapes in turn."""
        if job.layout is None:
            return [job]
        sentences = cut_into_sentences(job.layout.text)
        jobs = self.jobs(self.encode(sentences)) if len(sentences) > 1 else [job]
        if len(job.wanted) < 2 or not all(map(_is_sentence, job.wanted)):
            return [part._replace(codes=job.codes, wanted=job.wanted) for part in jobs]
        shapes = [Tree(ROOT, [top]) for top in job.wanted]
        wishes = cycle(zip(self.codes_of(shapes), shapes, strict=True))
        return [part._replace(codes=c, wanted=shape) for part, (c, shape) in zip(jobs, wishes, strict=False)]

    def _sources(self, z: Latents) -> dict[int, str]:
        """The text of each row whose words add up to its content vector."""
        if not z.words:
            return {}
        gaps = np.abs(self._content_vectors(z.words) - z.content).max(1)
        return {i: text_of(z.words[i]) for i, gap in enumerate(gaps) if gap < SAME and z.words[i]}

    def _encode(self, sentences: list[list[str]]) -> Latents:
        parts = [self._shapes(sentences[start : start + 4096]) for start in range(0, len(sentences), 4096)]
        syntax = np.concatenate(parts) if parts else self._syntax_vectors([])
        return Latents(syntax, self._content_vectors(sentences), sentences)

    def _shapes(self, texts: Sequence[list[str]]) -> Vectors:
        """The syntax vectors of tokenised texts. Several sentences stand side by side under one root."""
        cut = [cut_into_sentences(readable(tokens)) for tokens in texts]
        rows = [parts if len(parts) > 1 else [tokens] for parts, tokens in zip(cut, texts, strict=True)]
        trees = iter(parse([sentence for row in rows for sentence in row]))
        return self._syntax_vectors([Tree(ROOT, [top for _ in row for top in next(trees)]) for row in rows])

    def _prior(self, n: int, generator: torch.Generator) -> Latents:
        """The vectors of sentences that the writer's language model makes up."""
        check_count("n", n, 0, MAX_LOOM_SAMPLES)
        with inference():
            return self._encode(imagine(self, n, generator))._replace(words=None)

    def _checked(self, z: Latents) -> Latents:
        z = super()._checked(z)
        is_tokens = isinstance(z.words, list | tuple) and all(
            isinstance(row, list | tuple) and all(isinstance(token, str) and token for token in row)
            for row in z.words
        )
        if z.words is not None and not (is_tokens and len(z.words) == len(z.content)):
            raise InputError(
                f"words must be None or a list of tokens for each of the {len(z.content)} vectors"
            )
        for i, tokens in enumerate(z.words or ()):
            check_length(i, len(tokens), MAX_TOKENS)
        return z

    def _content_vectors(self, sentences: Sequence[Sequence[str]]) -> Vectors:
        lemmas = [[*map(self.lexicon.lemma, tokens)] for tokens in sentences]
        return self.content.of_lemmas(lemmas, self.lexicon.ids).cpu().numpy()

    def _syntax_vectors(self, trees: Sequence[Tree]) -> Vectors:
        if not trees:
            return np.empty((0, self.space_sizes[0]), np.float32)
        return self.codes_of(trees).flatten(1).cpu().numpy()


def _is_sentence(top: Tree) -> bool:
    return top.label() in (*CLAUSES, "SBARQ", "FRAG") or (len(top) > 0 and top[-1].label() == ".")
