"""Agents at work on a board: tasks as sessions, their review, and teams."""
