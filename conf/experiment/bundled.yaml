# @package _global_
# Retrains the bundled weights. Add data.backgrounds=PATH, a folder of wake-free radar images.
defaults:
  - override /model: wakeline
  - override /schedule: bundled
  - _self_

weights: none
data:
  backgrounds: backgrounds  # the folder of that name, unless you give another
  simulate:
    seed: 1001  # seed 0 is the benchmark's
    count: 2000
augmentation:
  zoom: [0.65, 1.25]
