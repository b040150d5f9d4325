"""Measuring the pipeline against labelled pictures."""
