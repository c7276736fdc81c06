"""Prompts that are sent on a schedule."""
