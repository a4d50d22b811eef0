# Minutes on two cores: a coarse scale, few proposals and AdamW.
iterations: ${oc.select:backbone.quick_iterations,320}  # optimiser steps
batch_size: 8  # crops in a step
accumulate: 1  # split each batch into this many parts, to fit a small GPU
optimizer: adamw  # adamw, muon or sgd
learning_rate: 0.0004
backbone_rate_factor: 1.0
weight_decay: 0.05
warmup: 50  # iterations; no model is chosen before they end
decay: linear  # linear or none
clip_norm: 5.0
validate_every: 160
patience: 3  # stop after this many validations with no better box AP; null never stops
select_on: val  # val, or test as the paper did, which flatters the scores and is marked in the table

scale: auto  # model pixels for each chip pixel; auto shrinks chips until a typical wake is wake_px long
ground_spacing_m: null  # metres in a model pixel, for images that state their spacing; null follows from scale
wake_px: 72
max_crop_px: 160  # larger chips are cropped for training
stretch: clip  # clip is the paper's 95% histogram clip; soft does not saturate
background_share: 0.5  # of the crops, with data.backgrounds: simulated wakes on those images
referee_scenes: 0  # with those and model=wakeline: afterwards, train a referee on this many simulated scenes

detector:  # what the files in conf/model take from the schedule
  anchor_ratios: [0.33, 1.0, 3.0]
  candidates: 200  # kept from each pyramid level before NMS
  train_proposals: 64
  test_proposals: 32
  rois: 16  # sampled from each image for the box head
  roi_samples: 1  # along each side of a pooled cell; 0 adapts to the box
  nms_iou: 0.35  # of two detections that overlap more, the weaker goes
  detections: 10  # at most, in one image or tile
