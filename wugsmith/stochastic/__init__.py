"""Fitted non-neural models."""
