"""Finds which config.json files the release refuses."""
