"""Test the claims of Nesterov and Mata, arXiv:1812.10865."""
