from typing import Literal

import pytest
from pydantic import PositiveFloat, PositiveInt, ValidationError

from synsem import InputError
from synsem.config import Config, ParameterError, unknown


class Settings(Config):
    steps: PositiveInt = 10
    learning_rate: PositiveFloat = 0.1
    clamp: bool = True
    softmax: Literal["adaptive", "exact"] = "exact"


def test_a_misspelt_key_suggests_the_nearest():
    with pytest.raises(InputError, match="'learning_rat': did you mean 'learning_rate'") as caught:
        Settings(learning_rat=1)
    assert caught.value.keys == ("learning_rat",)


def test_a_name_near_nothing_lists_the_choices():
    assert unknown("space", 7, ["syntax", "content"]) == "unknown space 7: choose from content, syntax"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("steps", value) for value in (0, 1.5, "many", True, None)),
        *(("learning_rate", value) for value in (-1, float("nan"), float("inf"), True)),
        ("clamp", "perhaps"),
        ("softmax", "fast"),
    ],
)
def test_a_wrong_value_is_named_with_its_key(key, value):
    with pytest.raises(ParameterError, match=f"'{key}' cannot be {value!r}") as caught:
        Settings(**{key: value})
    assert caught.value.keys == (key,)


def test_scientific_notation_that_yaml_leaves_as_text_is_a_number():
    assert Settings(learning_rate="1e-4").learning_rate == 0.0001


def test_settings_are_frozen():
    with pytest.raises(ValidationError, match="frozen"):
        Settings().steps = 3


def test_replace_keeps_the_rest_and_validates():
    assert Settings(steps=3).replace(clamp=False) == Settings(steps=3, clamp=False)
    with pytest.raises(ParameterError):
        Settings().replace(steps=0)


def test_pick_ignores_what_belongs_elsewhere():
    assert Settings.pick({"steps": 3, "corpus": "ptb"}) == Settings(steps=3)
