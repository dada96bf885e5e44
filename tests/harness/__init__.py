"""Runs Java programs on Demi and checks them against HotSpot. docs/testing.md is the manual."""
