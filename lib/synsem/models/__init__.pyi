from .adversarial import (
    AdversarialVAE as AdversarialVAE,
    bag_of_words_loss as bag_of_words_loss,
    mean_surprise as mean_surprise,
)
from .autoencoder import (
    VariationalConfig as VariationalConfig,
    annealing as annealing,
    last_state as last_state,
)
from .base import SentenceModel as SentenceModel
from .composer import (
    Composer as Composer,
    choose_pair as choose_pair,
    merge_loss as merge_loss,
    merge_row as merge_row,
    tree_lstm as tree_lstm,
)
from .dae import DAE as DAE
from .decvae import (
    DecVAE as DecVAE,
    fitted_total_correlation as fitted_total_correlation,
    mixture_weights as mixture_weights,
    split_kl as split_kl,
)
from .dss_vae import DSSVAE as DSSVAE, DSSVAEConfig as DSSVAEConfig, SplitLinear as SplitLinear
from .pair_decoders import (
    SharedSoftmax as SharedSoftmax,
    WordPosition as WordPosition,
    log_normalisers as log_normalisers,
)
from .pair_encoders import (
    ComponentLinear as ComponentLinear,
    MaskAttention as MaskAttention,
    PositionalSum as PositionalSum,
    TemporalConvolution as TemporalConvolution,
    content_vector as content_vector,
    imbalance as imbalance,
    mask_kl as mask_kl,
    syntax_vector as syntax_vector,
    weighted_average as weighted_average,
)
from .paraphrase_model import MegaBatch as MegaBatch, hinge as hinge, partners as partners
from .registry import MODELS as MODELS
from .ta_vae import TAVAE as TAVAE, TAVAEConfig as TAVAEConfig
from .vae import VAE as VAE
from .vgvae import VGVAE as VGVAE, Whitening as Whitening
