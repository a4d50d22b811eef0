# @package _global_
# Wakeline is light enough to see chips at a finer scale, and for more steps.
schedule:
  iterations: 1000
  optimizer: muon
  learning_rate: 0.005
  warmup: 100
  validate_every: 500
  wake_px: 128
  max_crop_px: 192
  stretch: soft
