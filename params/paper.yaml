# The papers' own data and sizes, with Bao et al.'s optimiser where the thesis is silent. For a GPU.
# Weights that collapse in our records are changed here. The rows that replicate a table keep the stated ones.
profile: paper
corpus: snli
paraphrases: paranmt
rewrites: loom-mix
seeds: [0, 1, 2, 3, 4]
steps: 200000 # about 17 epochs
batch_size: 50
learning_rate: 0.001
fluency: true
full_study: true
keep_records: true
models:
  all:
    softmax: exact
    min_count: 1
    schedule: constant
    anneal_midpoint: 0.025 # step 5,000
    validations: 50
  vae:
    kl_syntax: 0.25
    kl_content: 0.25
  dss-vae:
    kl_syntax: 0.25
    kl_content: 0.25
  ta-vae:
    leaves: latent
    kl_syntax: 0.25
    kl_content: 0.25
  decvae:
    estimator: fit
    mask_sees_word: false
    beta: 2.0
    gamma: 1.0
    balance: 1.0
  paraphrases: # Chen et al.'s sizes and optimiser, with the weights of cpu.yaml
    pooling: positions
    concentration_scale: 100.0
    negatives: semi-hard
    kl_syntax: 0.02
    syntax_rate: 80.0
    dpl: 25.0
    wpl: 5.0
    steps: 830000 # about 50 epochs
    batch_size: 30
    normaliser: exact
    validations: 830
  loom: # wider and longer than the shipped one
    seeds: [0]
    steps: 100000
    batch_size: 256
    schedule: decay
    clip: 1.0
    vocabulary_size: 32000
    min_count: 3
    max_length: 30
    width: 384
    memory: 512
    meaning_share: 0.01
    meaning_temperature: 0.08
