from .turns import describe

__all__ = ["describe"]
