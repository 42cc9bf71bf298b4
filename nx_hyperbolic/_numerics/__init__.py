"""Compiled numerical functions that several features share."""
