import torch
from torch.testing import assert_close

from synsem.models.ta_vae import TAVAE


def test_tree_chance_counts_every_valid_pair(tiny_model, small_corpus):
    model = tiny_model(TAVAE, merge_target="valid").eval()
    torch.nn.init.zeros_(model.tree_adversary.composer.query)
    terms = model.report(model.batch_of(small_corpus.train[:6]))
    assert_close(terms["tree_chance"], terms["tree_adversary"])
