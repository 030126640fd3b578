# Real data on a CPU: most runs within 30 core-minutes. The committed records and shipped models come from here.
# The settings were chosen on dev; docs/results.md says where they depart from the thesis, and why.
profile: cpu
corpus: snli-partial
paraphrases: paraphrase-mix
rewrites: loom-mix
seeds: [0]
steps: 10000
batch_size: 128
learning_rate: 0.006
threads: 1 # a second thread adds little at these sizes: run a second job instead
fluency: true
full_study: true
keep_records: true
repeats:
  snli-partial:
    hypothesis: 3 # they are a sixth of its training set, and three quarters of its test set
  loom-mix: # ASSET says few sentences many times; the Meaning Bank is mostly about Tom
    asset: 0.15
    parasci: 0.3
    pmb: 0.7
    common_voice: 1.5
    tanaka: 2
    quora: 2.2
    parabank: 3
    paranmt: 3
    hypothesis: 4
models:
  all:
    vocabulary_size: 11000 # keeps the shipped TA-VAE under 5 MB
    max_length: 30
    hidden_size: 256
    latent_at_every_step: true
    word_dropout: 0.0
  vae:
    kl_syntax: 0.06
    kl_content: 0.05
  dss-vae: # TA-VAE's KL and word weights, so that the two differ in how they learn the tree
    kl_syntax: 0.025
    kl_content: 0.08
    adversary_content: 5.0
  ta-vae:
    kl_syntax: 0.025
    kl_content: 0.08
    multitask_content: 5.0
    adversary_content: 5.0
    composer_size: 32
  paraphrases:
    seeds: [0, 1, 2]
    steps: 1700 # two epochs
    batch_size: 256
    learning_rate: 0.01
    validations: 4
    precision: float32
    vocabulary_size: 22000 # keeps each shipped model under 5 MB
    max_length: 20
    output_size: 64
    pooling: positions
    concentration_scale: 100.0
    negatives: semi-hard
    mega_batch: 1280
    kl_syntax: 0.02
    syntax_rate: 80.0 # so that every model's syntax vector may hold as much
    dpl: 25.0
    wpl: 5.0
  decvae:
    estimator: fit
    mask_sees_word: false
    beta: 2.0
    gamma: 1.0
    balance: 1.0
  loom: # the longest run
    steps: 11000
    batch_size: 96
    learning_rate: 0.003
    warmup: 0.02
    clip: 1.0
    weight_decay: 0.02
    validations: 16
    vocabulary_size: 32000
    min_count: 3
    max_length: 28
    meaning_share: 0.06
    meaning_gain: 0.6
    meaning_temperature: 0.08
replication: # for the rows that have a paper's own sizes and weights: our budget, and what it leaves open
  all:
    seeds: [0, 1, 2]
    steps: 3000
    learning_rate: 0.01
    validations: 8
  ta-vae:
    leaves: latent
study: # for the tuned rows beside them
  seeds: [0, 1, 2]
  steps: 3000
  hidden_size: 128
  learning_rate: 0.01
  validations: 6
shipped:
  dss-vae:
    hidden_size: 192 # keeps it under 5 MB
    steps: 6000 # and within 30 core-minutes
  vgvae: &vectors
    encoder: positional
    steps: 900
    batch_size: 64
    mega_batch: 640
    kl_syntax: 0.008
    syntax_rate: 0.0
    extra_pairs: 512
    margin: 0.8
  decvae:
    <<: *vectors
    encoder_size: 32
    estimator: split
    mask_sees_word: true
    beta: 3.0
