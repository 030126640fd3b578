"""A biaffine dependency parser (Dozat and Manning 2017) on a pretrained encoder with low-rank adapters."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot, scaled_dot_product_attention

from synsem.errors import InputError, MissingModelError
from synsem.nn.examples import Examples, Indices, Ragged
from synsem.nn.trainable import (
    MODEL_FORMAT,
    SHIPPED,
    ModelConfig,
    Stage,
    Trainable,
    misfit,
    read_weights,
    stored_config,
)
from synsem.storage import read_document
from synsem.text.vocabulary import SPECIALS, Vocabulary

MAX_PIECES = 6  # of one word; the rest tell the parser nothing more
MAX_FORMS = 170  # of one sentence: so many words fill the base model's 1,024 positions
BUCKET = 4  # a training batch holds sentences whose numbers of pieces differ by less
IMPOSSIBLE = -1e4


class ParserConfig(ModelConfig):
    """The base model, the sizes of what is added to it, and what it predicts."""

    base: str = "facebook/bart-base"
    base_revision: str = "aadd2ab0ae0c8268c7c9693540e9904811f36177"
    rank: PositiveInt = 32
    arc_size: PositiveInt = 256
    label_size: PositiveInt = 256
    max_length: PositiveInt = 80
    tags: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


class Tree(NamedTuple):
    """A sentence's dependency tree. Words count from 0, and the root's head is -1."""

    forms: Sequence[str]
    tags: Sequence[str] = ()
    heads: Sequence[int] = ()
    labels: Sequence[str] = ()
    source: str = ""
    chances: Any = None  # (W, W + 1): of each word's possible heads, with the root's last
    certainty: Sequence[float] = ()  # of each word's label, given its head
    tag_certainty: Sequence[float] = ()
    states: Any = None  # (1 + W, layers × H), in half precision: the root's and each word's, if asked for


class Batch(NamedTuple):
    """Padded with 0. In every row, word 0 stands for the root."""

    pieces: Tensor  # (B, T)
    owners: Tensor  # (B, T): 1 + the word that each piece belongs to
    tags: Tensor  # (B, W), and so are the next two
    heads: Tensor
    labels: Tensor


def load_base(name: str, revision: str) -> tuple[Any, Any]:
    """The tokeniser and the encoder of a model in a folder, in the hub's cache, or on the hub."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    folder = Path(name).expanduser()
    was_shown, level = logging.is_progress_bar_enabled(), logging.get_verbosity()
    try:
        if name == ParserConfig().base:
            files = ["config.json", "tokenizer.json", "model.safetensors"]
            cached = [try_to_load_from_cache(name, file, revision=revision) for file in files]
            if all(isinstance(path, str) for path in cached):
                folder = Path(str(cached[0])).parent
            else:
                folder = Path(snapshot_download(name, revision=revision, allow_patterns=files))
        if not folder.is_dir():
            raise NotADirectoryError(name)
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        tokeniser = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
        encoder = AutoModel.from_pretrained(folder, use_safetensors=True, attn_implementation="eager").encoder
    except Exception as error:  # the hub's client lets those of its HTTP library through
        raise MissingModelError(
            f"the rewriter's base model could not be had from {name} ({type(error).__name__}). Run it once "
            f"with a network, or copy the files of huggingface.co/{ParserConfig().base} into a folder and "
            "name that in SYNSEM_BASE_MODEL"
        ) from error
    finally:
        logging.set_verbosity(level)
        if was_shown:
            logging.enable_progress_bar()
    return tokeniser, encoder.float()


def unpadded_states(encoder: Any, pieces: Tensor, is_real: Tensor, layers: Sequence[int] = (-1,)) -> Tensor:
    """What these layers of BART's encoder give without dropout, side by side: (B, T, len(layers) H).

    Only attention spends any time on padding.
    """

    def padded(rows: Tensor) -> Tensor:
        return rows.new_zeros(*is_real.shape, rows.shape[-1]).index_put_((is_real,), rows)

    positions = encoder.embed_positions.weight[encoder.embed_positions.offset :][: pieces.shape[1]]
    states = encoder.layernorm_embedding((encoder.embed_tokens(pieces) + positions)[is_real])  # (N, H)
    outputs = []
    for layer in encoder.layers:
        own = layer.self_attn
        query, key, value = (
            padded(project(states)).unflatten(-1, (own.num_heads, -1)).transpose(1, 2)
            for project in (own.q_proj, own.k_proj, own.v_proj)
        )
        read = scaled_dot_product_attention(query, key, value, is_real[:, None, None]).transpose(1, 2)
        states = layer.self_attn_layer_norm(states + own.out_proj(read[is_real].flatten(1)))
        states = layer.final_layer_norm(states + layer.fc2(layer.activation_fn(layer.fc1(states))))
        outputs.append(states)
    return padded(torch.cat([outputs[i] for i in layers], -1))


def word_means(states: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """The mean of each word's pieces (B, W, H), and their number (B, W, 1)."""
    member = one_hot(batch.owners, batch.tags.shape[1] + 1)[..., 1:].mT.to(states.dtype)  # (B, W, T)
    sizes = member.sum(-1, keepdim=True)
    return member @ states / sizes.clamp(min=1), sizes


def likeliest_trees(arcs: Tensor, sizes: Tensor) -> Tensor:
    """Each word's head (B, W) in the likeliest tree that has one word under the root."""
    scores, found = arcs.log_softmax(-1).cpu().numpy(), arcs.argmax(-1).cpu().numpy()
    for own, heads, size in zip(scores, found, sizes.tolist(), strict=True):
        heads[0], tops = 0, heads[:size]
        for _ in range(size.bit_length()):
            tops = tops[tops]
        if tops.any() or (heads[1:size] == 0).sum() > 1:
            own[:, 0] += IMPOSSIBLE  # so that a second root never pays
            heads[:size] = _arborescence(own[:size, :size])
    return torch.from_numpy(found).to(arcs.device)


def _arborescence(scores: Any) -> Any:
    """Chu-Liu and Edmonds: contract a cycle of best heads, solve the rest, and then break the cycle."""
    scores = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
    heads = tops = scores.argmax(1) * (np.arange(len(scores)) > 0)
    for _ in range(len(scores).bit_length()):
        tops = tops[tops]
    if not tops.any():
        return heads
    cycle = [tops.max()]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])
    rest = np.setdiff1d(np.arange(len(scores)), cycle)
    leaving = scores[np.ix_(rest, cycle)]
    entering = scores[np.ix_(cycle, rest)] - scores[cycle].max(1)[:, None]
    *outer, last = _arborescence(
        np.block([[scores[np.ix_(rest, rest)], leaving.max(1)[:, None]], [entering.max(0), 0]])
    )
    heads[rest] = [rest[h] if h < len(rest) else cycle[leaving[i].argmax()] for i, h in enumerate(outer)]
    heads[cycle[entering[:, last].argmax()]] = rest[last]
    return heads


class DependencyParser(Trainable):
    """Predicts each word's tag, its head, and its relation to that head."""

    name = "rewriter"
    config_class = ParserConfig

    def __init__(self, config: ParserConfig, base: str | None = None) -> None:
        from peft import LoraConfig, inject_adapter_in_model

        super().__init__(config, Vocabulary(SPECIALS, [0] * len(SPECIALS)))
        self.tokeniser, encoder = load_base(base or config.base, config.base_revision)
        for layer in encoder.layers:
            layer.activation_dropout = 0.0  # its masks take a tenth of a CPU's step
        linear = [name for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)]
        adapter = LoraConfig(r=config.rank, lora_alpha=config.rank, target_modules=linear)
        self.encoder = inject_adapter_in_model(adapter, encoder)
        width = encoder.config.hidden_size
        self.sizes = [config.arc_size] * 2 + [config.label_size] * 2
        self.project = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, sum(self.sizes)), nn.GELU())
        self.arc = nn.Linear(config.arc_size, config.arc_size)
        self.label = nn.Linear(3 * config.label_size, len(config.labels))
        self.tag = nn.Linear(width, len(config.tags))
        self.learnt = {name for name, weight in self.named_parameters() if weight.requires_grad}

    @classmethod
    def open(cls, folder: Path, base: str | None = None) -> Self:
        """Open what `save` wrote. `base` is a folder with the base model, in the place of its hub."""
        path = folder / "config.json"
        config = stored_config(ParserConfig, read_document("model", MODEL_FORMAT, path).get("config"), path)
        weights = read_weights(folder / "weights.safetensors")
        with torch.random.fork_rng(devices=[]):
            parser = cls(config, base)
        if cause := misfit(weights, parser.state_dict()):
            raise InputError(f"{folder} does not go with the base model {base or config.base}: {cause}")
        parser.load_state_dict(weights)
        return parser.eval()

    def state_dict(self, *args: Any, **options: Any) -> Any:
        """Only what is learnt: the base model is never stored."""
        return {k: v for k, v in super().state_dict(*args, **options).items() if k in self.learnt}

    def load_state_dict(self, state_dict: Any, *_: Any, **__: Any) -> Any:
        """Load what `state_dict` gave."""
        return super().load_state_dict(state_dict, strict=False)

    def parameter_groups(self) -> dict[str, list[nn.Parameter]]:
        """The adapters and the layers on top."""
        return {"model": [weight for weight in self.parameters() if weight.requires_grad]}

    def merge_adapters(self) -> None:
        """Add the adapters into the base weights, so that they cost no time. Training ends here."""
        for name, layer in [*self.encoder.named_modules()]:
            if hasattr(layer, "lora_A"):
                layer.merge()
                owner, _, key = name.rpartition(".")
                setattr(self.encoder.get_submodule(owner), key, layer.get_base_layer())

    def forward(self, batch: Batch) -> tuple[Tensor, ...]:
        """Scores for tags, for heads (B, W, W), and for labels under the batch's own heads."""
        if self.training:
            states = self.encoder(input_ids=batch.pieces, attention_mask=batch.owners > 0).last_hidden_state
        else:
            states = unpadded_states(self.encoder, batch.pieces, batch.owners > 0)
        return self._scores(*word_means(states, batch), batch, batch.heads)[:3]

    def _scores(self, words: Tensor, sizes: Tensor, batch: Batch, heads: Tensor | None) -> tuple[Tensor, ...]:
        """Those scores, and the heads that the labels are for: if none are given, the likeliest tree's."""
        child, head, labelled, labelling = self.project(words).split(self.sizes, -1)
        arcs = (self.arc(child) @ head.mT).float() / head.shape[-1] ** 0.5
        itself = torch.eye(arcs.shape[1], dtype=torch.bool, device=arcs.device)
        arcs = arcs.masked_fill((sizes.mT == 0) | itself, IMPOSSIBLE)
        if heads is None:
            heads = likeliest_trees(arcs, batch.owners.amax(1))
        chosen = labelling.take_along_dim(heads[..., None], 1)
        tags, labels = self.tag(words), self.label(torch.cat([labelled, chosen, labelled * chosen], -1))
        return tags.float(), arcs, labels.float(), heads

    def stages(self, batch: Batch, progress: float) -> Iterator[Stage]:
        """Cross-entropy against the treebank."""
        places = torch.arange(batch.heads.shape[1], device=batch.heads.device)
        is_word = ((places > 0) & (places < batch.owners.amax(1, keepdim=True))).flatten()
        terms = {}
        for name, scores in zip(("tags", "heads", "labels"), self(batch), strict=True):
            losses = cross_entropy(scores.flatten(0, 1), getattr(batch, name).flatten(), reduction="none")
            terms[name] = (losses * is_word).sum() / is_word.sum()
        yield Stage("model", terms["tags"] + terms["heads"] + terms["labels"], terms)

    def prepare(self, sentences: Sequence[Any]) -> Examples[Batch]:
        """Cut the words of these trees into the base model's pieces."""
        forms = sorted({form for tree in sentences for form in tree.forms})
        cut = self.tokeniser(forms, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        pieces = {
            f: ids[:MAX_PIECES] or [self.tokeniser.unk_token_id] for f, ids in zip(forms, cut, strict=True)
        }
        first, last = self.tokeniser.bos_token_id, self.tokeniser.eos_token_id
        tags, labels = ({name: i for i, name in enumerate(n)} for n in (self.config.tags, self.config.labels))
        columns = [
            Ragged([first, *(i for form in t.forms for i in pieces[form]), last] for t in sentences),
            Ragged(
                [1, *(w for w, form in enumerate(t.forms, 2) for _ in pieces[form]), 1] for t in sentences
            ),
            Ragged([0, *([tags.get(tag, 0) for tag in t.tags] or [0] * len(t.forms))] for t in sentences),
            Ragged([0, *([head + 1 for head in t.heads] or [0] * len(t.forms))] for t in sentences),
            Ragged([0, *([labels.get(x, 0) for x in t.labels] or [0] * len(t.forms))] for t in sentences),
        ]

        def batch(rows: Indices, device: torch.device) -> Batch:
            return Batch(*(torch.from_numpy(column.padded(rows)).to(device) for column in columns))

        return Examples(columns[0].lengths // BUCKET, batch)

    @torch.inference_mode()
    def parse(
        self, sentences: Sequence[Sequence[str]], batch_size: int = 24, *, layers: Sequence[int] = ()
    ) -> list[Tree]:
        """The likeliest tree of each sentence, with its probabilities and the states of `layers`."""
        if not sentences:
            return []
        if not all(sentences):
            raise InputError("a sentence with no words has no tree")
        examples, trees = self.prepare([Tree(forms) for forms in sentences]), {}
        order, width = np.argsort(examples.lengths, kind="stable"), self.tag.in_features
        for rows in np.split(order, range(batch_size, len(order), batch_size)):
            batch = examples.batch(rows, self.device)
            states = unpadded_states(self.encoder, batch.pieces, batch.owners > 0, [*layers, -1])
            words, sizes = word_means(states, batch)
            *scores, heads = self._scores(words[..., -width:], sizes, batch, heads=None)
            arrays = (x.cpu().numpy() for x in (heads, *(part.softmax(-1) for part in scores)))
            for row, kept, *found in zip(rows, words[..., :-width], *arrays, strict=True):
                forms = sentences[row]
                own, tags, arcs, labels = (x[1 : len(forms) + 1] for x in found)
                trees[row] = Tree(
                    forms,
                    [self.config.tags[i] for i in tags.argmax(-1)],
                    (own - 1).tolist(),
                    [self.config.labels[i] for i in labels.argmax(-1)],
                    chances=np.roll(arcs[:, : len(forms) + 1], -1, 1),
                    certainty=labels.max(-1).tolist(),
                    tag_certainty=tags.max(-1).tolist(),
                    states=kept[: len(forms) + 1].half() if layers else None,
                )
        return [trees[row] for row in range(len(sentences))]


def base_folder(base: str | os.PathLike[str] | None = None) -> str | None:
    """The folder with the base model that the caller or the environment names, if either does."""
    return os.fspath(base) if base else os.environ.get("SYNSEM_BASE_MODEL") or None


@lru_cache(1)
def shipped_dependency_parser(base: str | None) -> DependencyParser:
    """The rewriter's, opened once. The accurate constituency parser reads through it too."""
    parser = DependencyParser.open(SHIPPED / DependencyParser.name, base)
    parser.merge_adapters()
    return parser
