"""The Board tab."""

from .tab import BoardTab

__all__ = ["BoardTab"]
