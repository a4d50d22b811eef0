out: outputs/export
checkpoint: null # null takes the bundled detector.
