"""LeukoStation."""
