"""Conversations with agents: their turns, their transcripts and their processes."""
