"""Arm's cores and system blocks."""
