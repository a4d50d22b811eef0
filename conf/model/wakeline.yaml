# The bundled detector's design; docs/wakeline.md describes it. It takes nothing from backbone= and neck=.
type: Wakeline
levels: 4  # at most this many scales of each image, each half the size of the one before
judge:  # starting weights bring their own
  layers: 6  # of each straightened track: 3 near ones, then the plain image, then 2 of the surroundings
  channels: [48, 64, 96]
  blocks: 2
  ship_odds: 1.0  # what a bright point at the ship's end adds to the log odds
