# The defaults: small models on the built-in synthetic corpus. Every key is explained in docs/parameters.md.
profile: quick
corpus: synthetic
seeds: [0]
steps: 1000
batch_size: 64
learning_rate: 0.01
models:
  all:
    embedding_size: 64
    hidden_size: 128
    latent_size: 64
    latent_at_every_step: true
    word_dropout: 0.1
    kl_syntax: 0.1
    kl_content: 0.1
    validations: 10
  dae:
    word_dropout: 0.0
  ta-vae:
    leaves: latent
    multitask_content: 5.0
    adversary_content: 2.0
