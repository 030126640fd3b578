from .decoder import Decoder as Decoder, WordSoftmax as WordSoftmax, drop_words as drop_words
from .gaussian import (
    Gaussian as Gaussian,
    GaussianHead as GaussianHead,
    kl_to_standard_normal as kl_to_standard_normal,
    mutual_information as mutual_information,
    reparameterise as reparameterise,
)
from .hardware import joined as joined, unfused as unfused
from .von_mises_fisher import VonMisesFisher as VonMisesFisher
