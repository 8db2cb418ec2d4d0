"""Stubs that protos/generate.py writes. Do not edit them."""
