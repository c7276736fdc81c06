"""The Agents tab."""

from .tab import AgentsTab

__all__ = ["AgentsTab"]
