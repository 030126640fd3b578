import torch
from torch.testing import assert_close

from synsem.models.composer import Composer, choose_pair, induce_root
from synsem.models.ta_vae import TAVAE
from synsem.training.config import TrainingConfig
from synsem.training.stepper import Stepper


def root_by_splicing(composer, leaves):
    h, c = list(leaves), list(torch.zeros_like(leaves))
    for i in composer.best_merges(leaves):
        parent_h, parent_c, _ = composer.pair_up(torch.stack(h[i : i + 2]), torch.stack(c[i : i + 2]))
        h[i : i + 2], c[i : i + 2] = parent_h, parent_c
    return h[0]


def test_without_noise_each_padded_row_gives_the_root_of_its_own_best_tree():
    composer, leaves, lengths = Composer(6).eval(), torch.randn(4, 7, 6), torch.tensor([7, 4, 2, 1])
    expected = [root_by_splicing(composer, row[:n]) for row, n in zip(leaves, lengths, strict=True)]
    assert_close(induce_root(composer, leaves, lengths), torch.stack(expected))


def test_choices_are_one_hot_and_follow_the_softmax():
    scores = torch.tensor([1.0, 0.0, -torch.inf, -1.0])
    choices = choose_pair(scores.expand(20_000, 4), noisy=True)
    assert_close(choices, choices.round())
    assert_close(choices.mean(0), scores.softmax(0), atol=0.01, rtol=0)


def test_the_query_gets_a_gradient_only_through_the_soft_choice():
    composer, leaves, lengths = Composer(6), torch.randn(3, 5, 6), torch.tensor([5, 3, 1])
    for training in (True, False):
        root = induce_root(composer.train(training), leaves, lengths)
        (gradient,) = torch.autograd.grad(root.sum(), composer.query, allow_unused=True)
        assert (gradient is not None and gradient.isfinite().all() and gradient.any()) == training


def test_training_does_not_depend_on_the_trees(tiny_model, small_corpus):
    def trained(sentences, composer):
        model = tiny_model(TAVAE, composer=composer)
        stepper = Stepper(model, TrainingConfig(precision="float32"))
        for step in range(2):
            stepper(model.batch_of(sentences), step)
        return torch.nn.utils.parameters_to_vector(model.parameters())

    gold = small_corpus.train[:8]
    flat = [s._replace(tree=f"(ROOT {' '.join(f'(X {word})' for word in s.tokens)})") for s in gold]
    assert torch.equal(trained(gold, "gumbel"), trained(flat, "gumbel"))
    assert not torch.equal(trained(gold, "supervised"), trained(flat, "supervised"))
