"""The Health tab."""

from .tab import HealthTab

__all__ = ["HealthTab"]
