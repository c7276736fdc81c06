"""Textual widgets and the drawing behind them: data in, messages out. None calls the backend."""
