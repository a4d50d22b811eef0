# The first stage of the bundled weights; docs/wakeline.md gives the whole recipe.
defaults:
  - quick
  - _self_

iterations: 6000
batch_size: 12
optimizer: muon
learning_rate: 0.005
weight_decay: 0.05
warmup: 150
clip_norm: 20.0
validate_every: 2000
patience: null

scale: 1.0
ground_spacing_m: 20
max_crop_px: 192
stretch: soft
background_share: 0.88
