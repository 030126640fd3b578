# From the clone's root: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: synsem
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch-cpu # for CUDA, change this to pytorch-gpu
  - beautifulsoup4
  - chardet
  - click
  - filelock
  - ipywidgets
  - jupyterlab
  - jupytext
  - latex2mathml
  - lazy-loader
  - markdown-it-py
  - matplotlib-base
  - mdit-py-plugins
  - nbconvert
  - nltk
  - numba
  - openpyxl
  - pandas
  - papermill
  - peft
  - pooch
  - pydantic
  - pygments
  - pyyaml
  - requests
  - safetensors
  - scikit-learn
  - scipy
  - seaborn
  - tqdm
  - transformers
  - pip
  - pip:
      - -e .[test]
