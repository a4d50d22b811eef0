defaults:
  - _self_
  - traits
  - model: mask
  - backbone: r18
  - neck: fpn
  - data: simulated
  - schedule: quick
  - optional tuning: ${model}_${schedule}  # what one model changes in one schedule
  - experiment: null

weights: auto  # auto, coco, imagenet, bundled, none, or a file
seed: 0
device: auto  # auto, cpu or cuda
devices: 1  # how many share each batch of one run
parallel: auto  # jobs of a sweep at once on this machine; auto is as many as have GPUs of their own, or one on a CPU
precision: auto  # auto, 32, bf16 or 16; auto is mixed where the hardware has it
workers: auto  # processes that load data; auto is none on a CPU

data:
  backgrounds: null  # a folder of wake-free images, to draw simulated wakes on and to set the threshold by
  folds: null  # for k-fold cross-validation, how many
  fold: null  # and which of them is the test set, from 0

augmentation:
  zoom: [0.8, 1.25]
  shift: 0.1  # as a share of the crop's side
  flip: 0.5  # the chance of each of the two mirrors
  rotation_deg: 180  # to either side
  rotate: polygons  # or boxes, which inflates those of thin wakes as MMDetection's Rotate does; for comparison only

wandb:
  mode: offline  # offline, online or disabled
  project: wakebench
  entity: null
  group: null  # by default, one for each `out` folder
