"""The MCP server."""

# Before the SDK can begin to load pydantic by itself.
import memviz.model.schemas  # noqa: F401
