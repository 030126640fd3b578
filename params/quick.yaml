# The defaults: small models on the built-in synthetic corpus. docs/parameters.md explains every key.
profile: quick
corpus: synthetic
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
  ta-vae: # strong heads, since there is only a minute in which to learn
    kl_content: 0.05
    multitask_syntax: 3.0
    multitask_content: 30.0
    adversary_syntax: 3.0
    adversary_content: 30.0
    leaves: latent
    composer_size: 16
