from xml.etree.ElementTree import fromstring

import pytest

from synsem.lab.publishing.reading import formula


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\mathbb E \mathbb{R} \mathcal N \mathbf{zx} \boldsymbol\mu", "𝔼ℝ𝒩𝐳𝐱𝝁"),
        (r"\arg\max_j x_{<t}", "argmaxjx<t"),
        (r"\text{<b>&</b>}", "<b>&</b>"),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", "a=bc=d"),
        (r"\underbrace{\overline{ab}}_{c} \big(x\big)^2 \{", "abc(x)2{"),
    ],
)
def test_a_formula_is_well_formed_and_shows_its_symbols(latex, shown):
    assert "".join(fromstring(formula(latex)).itertext()) == shown


@pytest.mark.parametrize("latex", [r"\nosuch{x}", r"\frac{a", r"\frac{a}", "x^", r"\left( a", "a & b"])
def test_what_cannot_be_converted_is_marked_and_kept(latex):
    node = fromstring(formula(latex))
    assert (node.get("class"), node.text) == ("unconverted", latex)
