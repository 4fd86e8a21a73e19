"""Pydantic, loaded by one thread at a time.

Its modules import each other in cycles, and two threads that enter one at different places can
each be handed a half-made module. Python's lock on this module makes the second thread wait.
"""

from pydantic import AnyUrl, BaseModel, Field, TypeAdapter, ValidationError

__all__ = ["AnyUrl", "BaseModel", "Field", "TypeAdapter", "ValidationError"]
