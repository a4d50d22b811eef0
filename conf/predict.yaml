defaults:
  - _self_
  - scene: stitched

out: outputs/predict
checkpoint: null # null takes the bundled detector.
threshold: null # The lowest score to list; null takes the checkpoint's own.
formats: [] # Any of gpkg and csv, beside wakes.json and wakes.geojson.

ais: null # An AIS file, a folder of them or a pattern.
ais_dates: null # day_first or month_first, where dates such as 01/02/2024 leave it open.

aoi: null # west,south,east,north in degrees, or a vector file.
land: true # The packaged coastline; or false, or a vector or raster file.
land_buffer_m: 100.0

polarisation: null # null takes the co-polarised band.
unit: auto # amplitude, intensity or db
pixel_spacing_m: null # For images that do not state theirs.

device: auto # cpu or cuda
devices: 1
precision: auto # 32, bf16, 16 or int8
batch_size: 8
