format: 1
row:
  model: wakeline
  backbone: null
  neck: null
  data: tiny
  schedule: smoke
  settings: ''
  paper_row: null
  under_trained: false
seed: 0
start:
  kind: none
  source: null
  path: null
  sha256: null
schedule:
  iterations: 4
  batch_size: 2
  accumulate: 1
  optimizer: adamw
  learning_rate: 0.0004
  backbone_rate_factor: 1.0
  weight_decay: 0.05
  warmup: 1
  decay: linear
  clip_norm: 5.0
  validate_every: 2
  patience: 3
  scale: auto
  ground_spacing_m: null
  wake_px: 72
  max_crop_px: 96
  stretch: soft
  background_share: 0.5
  detector:
    anchor_ratios:
    - 0.33
    - 1.0
    - 3.0
    candidates: 200
    train_proposals: 8
    test_proposals: 4
    rois: 8
    roi_samples: 1
    nms_iou: 0.35
    detections: 2
augmentation:
  zoom:
  - 0.8
  - 1.25
  shift: 0.1
  flip: 0.5
  rotation_deg: 180.0
preprocessing:
  scale: 0.375
  ground_spacing_m: 26.666666666666668
  window_px: 96
  stretch: soft
data:
  backgrounds: null
  folds: null
  fold: null
  split_seed: 0
  simulate:
    count: 24
    seed: 0
    size_px: 256
data_summary:
  fingerprint: a1ee0bdb9fc5ef27
  simulated: true
  pixel_spacing_m: 10.0
  chips:
    train: 17
    val: 4
    test: 3
  wakes:
    train: 15
    val: 4
    test: 4
  backgrounds: null
device: cpu
precision: bf16
workers: 0
wandb:
  mode: disabled
  project: wakebench
  entity: null
  group: fx-61a22a
model:
  type: Wakeline
  levels: 4
