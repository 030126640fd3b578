import pytest
import torch
from torch.testing import assert_close

from synsem.models.pair_encoders import BiLSTMAverage, PositionalSum, imbalance

LENGTHS = torch.tensor([6, 3, 1])
REAL = torch.arange(6) < LENGTHS[:, None]


@pytest.mark.parametrize("positions", [0, 4])
def test_it_equals_torchs_bidirectional_lstm_on_each_sentence_and_component(positions):
    ours, reference = BiLSTMAverage(5, 3, positions), torch.nn.LSTM(5, 3, bidirectional=True)
    backwards = {f"{name}_reverse": weight for name, weight in ours.backwards.state_dict().items()}
    reference.load_state_dict(ours.forwards.state_dict() | backwards)
    embedded, weights = torch.randn(3, 6, 5), torch.randn(3, 6, 2).softmax(-1) * REAL[..., None]
    pooled = ours(embedded, weights, REAL)
    for row, n in enumerate(LENGTHS):
        for k in range(2):
            states = reference(2 * weights[row, :n, k, None] * embedded[row, :n])[0]
            if positions:
                forth, back = ours.positions[:, torch.arange(n).clamp(max=positions - 1)]
                states = states * torch.cat([forth, back.flip(0)], dim=-1) * n.sqrt()
            assert_close(pooled[row, k], states.mean(0))


def test_the_positional_sum_is_its_formula_term_by_term():
    ours = PositionalSum(5, 3, positions=4)
    embedded, weights = torch.randn(3, 6, 5), torch.randn(3, 6, 2).softmax(-1) * REAL[..., None]
    pooled, (forth, back) = ours(embedded, weights, REAL), ours.positions
    for row, n in enumerate(LENGTHS.tolist()):
        places = [torch.cat([forth[min(t, 3)], back[min(n - 1 - t, 3)]]) for t in range(n)]
        terms = [ours.linear(embedded[row, t]).tanh() * places[t] for t in range(n)]
        assert_close(pooled[row], sum(2 * weights[row, t, :, None] * terms[t] for t in range(n)) / n**0.5)


def test_sharp_masks_are_balanced_if_every_component_is_used_alike():
    def masks(components):
        return (30.0 * torch.eye(3)[components][None]).log_softmax(-1)

    assert imbalance(masks([0, 1, 2, 0, 1, 2]), REAL[:1]).item() == pytest.approx(0, abs=1e-5)
    expected = torch.tensor(1 / 3 / (torch.tensor([4, 1, 1]) / 6).numpy()).log().mean()
    assert_close(imbalance(masks([0, 0, 0, 0, 1, 2]), REAL[:1]), expected)
