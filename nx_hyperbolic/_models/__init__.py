"""The models' parameters and mathematics, in units of the curvature radius."""
