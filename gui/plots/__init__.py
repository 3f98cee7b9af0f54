"""Plots and diagrams, which paint themselves and export as SVG, PNG and CSV."""
