# The defaults: small models on the built-in synthetic corpus. docs/parameters.md explains every key.
profile: quick
corpus: synthetic
paraphrases: synthetic
rewrites: synthetic
seeds: [0]
steps: 800
batch_size: 64
learning_rate: 0.01
models:
  all:
    latent_at_every_step: true
    word_dropout: 0.0
    kl_syntax: 0.02
    kl_content: 0.02
    validations: 10
  dss-vae:
    multitask_syntax: 3.0
    multitask_content: 60.0
    adversary_syntax: 1.5
    adversary_content: 30.0
    head_size: 32
  ta-vae: # strong heads, since there is only a minute in which to learn
    kl_content: 0.05
    multitask_syntax: 3.0
    multitask_content: 30.0
    adversary_syntax: 3.0
    adversary_content: 30.0
    leaves: latent
    composer_size: 16
  paraphrases:
    steps: 250
    batch_size: 32
    validations: 5
    precision: float32
    output_size: 32
    pooling: positions
    concentration_scale: 100.0
    negatives: semi-hard
    mega_batch: 320
    kl_syntax: 0.01
    kl_content: 0.0001
    dpl: 25.0
    wpl: 5.0
  decvae:
    encoder_size: 16
    gamma: 1.0
    balance: 1.0
  loom:
    steps: 300
    batch_size: 48
    learning_rate: 0.008
    clip: 1.0
    validations: 6
    width: 64
    memory: 96
    content_size: 96
    meaning_share: 0.1
    meaning_pairs: 128
