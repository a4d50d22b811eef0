"""Layers on the oneDNN kernels that torch carries, which its eager mode neither prepacks nor fuses."""
