"""The names of the segmenters and classifiers, known without loading any of them."""

SEGMENTERS = ("network", "otsu")
PUBLISHED = ("mlp", "pca-mlp", "hsv-blocks", "hsv-crop", "rgb-texture")
CLASSIFIERS = ("network", *PUBLISHED)
