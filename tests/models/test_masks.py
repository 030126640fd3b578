import torch
from torch.distributions import Categorical, kl_divergence
from torch.nn.functional import conv1d, pad, scaled_dot_product_attention
from torch.testing import assert_close

from synsem.models.pair_encoders import MaskAttention, TemporalConvolution, attend, mask_kl

REAL = torch.arange(6) < torch.tensor([[6], [3], [1]])


def test_attention_equals_torchs():
    queries, keys, values = torch.randn(3, 3, 2, 6, 4)
    expected = scaled_dot_product_attention(queries, keys, values, REAL[:, None, None])
    assert_close(attend(queries, keys, values, REAL), expected)


def test_the_convolution_equals_dilated_causal_conv1d():
    block, states = TemporalConvolution(5), torch.randn(2, 9, 5)
    expected = states.mT
    for level, layer in enumerate(block.layers):
        now, before = layer.weight.chunk(2)
        outputs = conv1d(pad(expected, (2**level, 0)), torch.stack([before, now], -1), dilation=2**level)
        now, before = layer.bias[:, None].chunk(2)
        value, gate = (outputs + now + before * (torch.arange(9) >= 2**level)).chunk(2, dim=1)
        expected = torch.cat([expected, value.tanh() * gate.sigmoid()], dim=1)
    assert_close(block(states), expected.mT)


def test_only_positions_or_the_convolution_make_masks_depend_on_word_order():
    embedded, real = torch.randn(1, 6, 10), REAL[:1]

    def blind(**options):
        attention = MaskAttention(10, 5, **options)
        assert_close(attention(embedded, real).exp().sum(-1), torch.ones(1, 6))
        return torch.allclose(attention(embedded.flip(1), real).flip(1), attention(embedded, real), atol=1e-5)

    assert blind(convolution=False)
    assert not blind(convolution=True)
    assert not blind(convolution=False, positions=4)


def test_the_mask_kl_is_the_mean_categorical_kl_of_real_tokens():
    ours, theirs = torch.randn(2, 3, 6, 4).log_softmax(-1)
    each = kl_divergence(Categorical(logits=ours), Categorical(logits=theirs))
    expected = torch.stack([row[real].mean() for row, real in zip(each, REAL, strict=True)])
    assert_close(mask_kl(ours, theirs, REAL), expected)
