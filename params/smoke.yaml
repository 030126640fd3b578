# Seconds per notebook, for CI. The models learn next to nothing.
profile: smoke
corpus: synthetic
paraphrases: synthetic
rewrites: synthetic
seeds: [0]
steps: 20
batch_size: 16
learning_rate: 0.01
precision: float32
models:
  all:
    embedding_size: 16
    hidden_size: 16
    latent_size: 8
    validations: 2
    max_length: 12 # an untrained model writes up to twice as many words, and each output is parsed
    vector_size: 10
    encoder_size: 8
    decoder_size: 16
    output_size: 8
    width: 16
    memory: 16
    content_size: 32
own:
  steps: 4
