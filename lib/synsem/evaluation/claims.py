"""What the two papers claim, each as comparisons between rows of our studies."""

from collections.abc import Sequence
from typing import NamedTuple

from synsem.evaluation import criteria as by
from synsem.evaluation import li_rows as li
from synsem.evaluation import lu_rows as lu
from synsem.evaluation.differences import Criterion
from synsem.evaluation.rows import Row


class Comparison(NamedTuple):
    """`ours` should be ahead of `theirs`; or, if there is none, above 0."""

    criterion: Criterion
    ours: Row
    theirs: Row | None = None


class Claim(NamedTuple):
    """A paper's claim in our words. It holds if every comparison does; with none, `obstacle` says why."""

    text: str
    comparisons: Sequence[Comparison] = ()
    obstacle: str = ""


def _ahead(text: str, criteria: Sequence[Criterion], ours: Row, *rivals: Row) -> Claim:
    return Claim(text, [Comparison(c, ours, rival) for rival in rivals or [None] for c in criteria])


def _controlled(text: str, criterion: Criterion, ours: Row, control: Row) -> Claim:
    """It must be above 0, and above a row that lacks what the paper gives the credit to."""
    return Claim(text, [Comparison(criterion, ours), Comparison(criterion, ours, control)])


def _li(name: str) -> Row:
    return next(row for row in (*li.VGVAE_ROWS, *li.DECVAE_ROWS) if row.name == name)


_TRANSFER = (by.CONTENT_BLEU, by.CLOSURE)  # the thesis's own two measures
_HEAVY, _LIGHT = lu.KL_SWEEP[0], lu.KL_SWEEP[-1]
_SEPARATION = (by.NO_MEANING, by.PARSING_GAP)
_VAE, _DSS_VAE, _TA_VAE = lu.THESIS_TRANSFER

# How a verdict's sentence names a row, where its model's name does not say enough.
SPOKEN = {
    _HEAVY.name: "TA-VAE at KL weight 1",
    _LIGHT.name: "TA-VAE at KL weight 0.25",
    lu.CONTROL.name: "the VAE at the same KL weight",
    lu.NO_ADVERSARIES.name: "TA-VAE without adversaries",
    lu.NO_TREE_ADVERSARY.name: "TA-VAE with the content adversary alone",
    lu.NO_WORD_ADVERSARY.name: "TA-VAE with the syntax adversary alone",
    lu.NO_WORD_LOSS.name: "TA-VAE without the bag-of-words loss",
    lu.NO_TREE_LOSS.name: "TA-VAE without the tree loss",
    li.DECVAE_AVERAGES.name: "DecVAE with word averages",
    li.RANDOM.name: "a random neighbour",
    "DecVAE WordAvg": "the word average with components",
    "VGVAE WordAvg": "the plain word average",
    "DecVAE+DPL+WPL": "the same without PRL",
    "DecVAE+PRL+WPL": "the same without DPL",
    "DecVAE+PRL+DPL": "the same without WPL",
    **{row.name: f"the same {row.name}" for row in li.ABLATIONS},
}

LU = (
    _ahead("The DAE reconstructs best", [by.RECONSTRUCTION], lu.SNLI_DAE, *lu.GENERATION),
    _ahead("Of the VAEs, TA-VAE reconstructs SNLI best", [by.RECONSTRUCTION], _LIGHT, *lu.GENERATION[:-1]),
    _ahead("Of the VAEs, TA-VAE reconstructs PTB best", [by.RECONSTRUCTION], lu.PTB[-1], *lu.PTB[1:-1]),
    _ahead("TA-VAE's samples are the most fluent", [by.FLUENT_SAMPLES], _LIGHT, *lu.GENERATION[:-1]),
    _ahead("TA-VAE's samples cover the corpus best", [by.COVERAGE], _LIGHT, *lu.GENERATION[:-1]),
    _ahead("More KL weight, more fluency", [by.FLUENT_SAMPLES], _HEAVY, _LIGHT),
    _ahead("Less KL weight, more diversity", [by.DIVERSITY], _LIGHT, _HEAVY),
    _controlled(
        "TA-VAE's losses draw the tree into its syntax space", by.TEMPLATE_PROBE, _TA_VAE, lu.CONTROL
    ),
    _controlled("TA-VAE's losses draw the words into its content space", by.NOUN_PROBE, _TA_VAE, lu.CONTROL),
    _controlled("The tree loss makes syntax vectors cluster", by.SILHOUETTE, _TA_VAE, lu.NO_TREE_LOSS),
    _ahead(
        "TA-VAE keeps more content and moves more syntax than the VAE", _TRANSFER, _TA_VAE, _VAE, lu.CONTROL
    ),
    _ahead("Tree composition beats the linearised tree on both counts", _TRANSFER, _TA_VAE, _DSS_VAE),
    _ahead("DSS-VAE takes on more of the exemplar's length", [by.LENGTH_FOLLOWING], _DSS_VAE, _TA_VAE),
    _ahead("The adversaries are crucial to keeping content", [by.CONTENT_BLEU], _TA_VAE, lu.NO_ADVERSARIES),
    _ahead("The content adversary keeps content", [by.CONTENT_BLEU], lu.NO_TREE_ADVERSARY, lu.NO_ADVERSARIES),
    _ahead("The syntax adversary moves syntax", [by.CLOSURE], lu.NO_WORD_ADVERSARY, lu.NO_ADVERSARIES),
    _ahead("The tree loss moves syntax", [by.CLOSURE], _TA_VAE, lu.NO_TREE_LOSS),
    _ahead("The bag-of-words loss keeps content", [by.CONTENT_BLEU], _TA_VAE, lu.NO_WORD_LOSS),
    Claim("People rank TA-VAE's transfers first", obstacle="No person has rated our outputs."),
)
LI = (
    _ahead("DecVAE's content vector holds more meaning than its syntax vector", [by.MEANING_GAP], li.DECVAE),
    _ahead("DecVAE's syntax vector parses better than its content vector", [by.PARSING_GAP], li.DECVAE),
    _ahead("DecVAE's best content vector beats VGVAE's", [by.MEANING], li.DECVAE_AVERAGES, li.VGVAE),
    _ahead("DecVAE's syntax vector holds less meaning than VGVAE's", [by.NO_MEANING], li.DECVAE, li.VGVAE),
    _ahead("DecVAE's syntax vector parses better than VGVAE's", [by.PARSING], li.DECVAE, li.VGVAE),
    _ahead("Components improve a word average", [by.MEANING], _li("DecVAE WordAvg"), _li("VGVAE WordAvg")),
    _ahead("PRL adds meaning", [by.MEANING], li.DECVAE_AVERAGES, _li("DecVAE+DPL+WPL")),
    _ahead("DPL adds meaning", [by.MEANING], li.DECVAE_AVERAGES, _li("DecVAE+PRL+WPL")),
    _ahead("WPL helps to keep the spaces apart", [by.PARSING_GAP], li.DECVAE_AVERAGES, _li("DecVAE+PRL+DPL")),
    _ahead("LSTMs keep the spaces further apart than averages", _SEPARATION, li.DECVAE, li.DECVAE_AVERAGES),
    _ahead("Total correlation helps to keep the spaces apart", _SEPARATION, li.DECVAE, li.ABLATIONS[0]),
    _ahead("Attention helps to keep the spaces apart", _SEPARATION, li.DECVAE, li.ABLATIONS[1]),
    _controlled("DecVAE is especially good at parsing short sentences", by.SHORT_LEAD, li.DECVAE, li.RANDOM),
    Claim(
        "Trained on ParaNMT, DecVAE reaches the published scores",
        obstacle="We have only 10,000 of ParaNMT's pairs.",
    ),
)


class Paper(NamedTuple):
    """Its claims, and the row of its main model."""

    title: str
    claims: Sequence[Claim]
    typical: Row


THESIS, DECVAE_PAPER = Paper("Lu 2020", LU, _TA_VAE), Paper("Li et al. 2021", LI, li.DECVAE)
