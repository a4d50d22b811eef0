defaults:
  - _self_
  - data/parts@data: labels

split: all  # all, train, val or test
device: auto
precision: auto  # auto scores as a training run does; 32, bf16, 16 or int8 as predict does

data:
  folds: null  # for k-fold cross-validation, how many
  fold: null  # and which of them is the test set, from 0
