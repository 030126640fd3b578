# The thesis's own data and settings (Table 4.8), with Bao et al.'s optimiser where it is silent. For a GPU.
profile: paper
corpus: snli
paraphrases: paranmt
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
  paraphrases: # Chen et al.'s settings, which Li et al. follow
    steps: 830000 # about 50 epochs
    batch_size: 30
    normaliser: exact
    validations: 830
